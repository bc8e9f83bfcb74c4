// The element around a Markdown field's text box.

export {};
