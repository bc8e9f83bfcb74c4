// Characters that cannot be seen, as crates/core/src/invisible.rs lists them.

import { highlightSpecialChars } from "@codemirror/view";
import { element } from "../dom.js";

const RANGES = [
  "\\0-\\x08\\x0b-\\x1f\\x7f-\\x9f\\xad\\u034f\\u061c\\u115f\\u1160\\u17b4\\u17b5\\u180e\\u200b\\u200e\\u200f",
  "\\u2028-\\u202e\\u2060-\\u206f\\u3164\\ufe00-\\ufe0d\\ufeff\\uffa0\\ufff9-\\ufffb",
  "\\u{1d173}-\\u{1d17a}\\u{e0000}-\\u{e0fff}",
];
const invisible = () => new RegExp(`[${RANGES.join("")}]`, "gu");

function codePoint(code: number) {
  return `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
}

/** For text that is shown but not edited. */
export function revealed(text: string) {
  return text.replace(invisible(), (character) => `[${codePoint(character.codePointAt(0) ?? 0)}]`);
}

export const revealInvisible = highlightSpecialChars({
  specialChars: invisible(),
  render: (code) => element("span", { class: "unseen", dir: "ltr", title: "An invisible character" }, codePoint(code)),
});
