// Writes to the text box that holds a field's value.
//
// A browser makes a node of every line at each write, which for a very long text is too slow to do at each key.
// Such a text is written when typing pauses. Until then, the box's `value` and its form's data give it all the same.

const LONG_TEXT = 50_000;
const PAUSE_MS = 1000;

const pending = new WeakMap<HTMLTextAreaElement, AbortController>();

export function write(box: HTMLTextAreaElement, text: string) {
  forget(box);
  if (text.length < LONG_TEXT) box.value = text;
  else writeLater(box, text);
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

function writeLater(box: HTMLTextAreaElement, text: string) {
  const end = new AbortController();
  const { signal } = end;
  const writeNow = (value: string) => {
    forget(box);
    box.value = value;
  };
  pending.set(box, end);
  Object.defineProperty(box, "value", { configurable: true, get: () => text, set: writeNow });
  box.form?.addEventListener("formdata", ({ formData }) => formData.has(box.name) && formData.set(box.name, text), {
    signal,
  });
  box.parentElement?.addEventListener("focusout", () => writeNow(text), { signal });
  const timer = setTimeout(writeNow, PAUSE_MS, text);
  signal.addEventListener("abort", () => clearTimeout(timer));
}

function forget(box: HTMLTextAreaElement) {
  pending.get(box)?.abort();
  pending.delete(box);
  Reflect.deleteProperty(box, "value");
}
