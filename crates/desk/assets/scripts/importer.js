// The importer's form.

export {};
