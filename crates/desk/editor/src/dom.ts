type Attributes = Record<string, string | undefined>;

/** Strings among the children stay text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) setAttribute(made, name, value);
  made.append(...children);
  return made;
}

/** Takes the attribute away if there is no value. */
export function setAttribute(target: Element, name: string, value: string | undefined) {
  if (value === undefined) target.removeAttribute(name);
  else if (target.getAttribute(name) !== value) target.setAttribute(name, value);
}

/** A button that leaves the cursor in the text, and a phone's keyboard open. */
export function quietButton(content: Node | string, act: () => void, attributes: Attributes = {}) {
  const button = element("button", { type: "button", ...attributes }, content);
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", act);
  return button;
}
