// Bold, italic and the like, whether an element's name says so or, as in Google Docs, its `style`.

import type { Element as Source } from "domhandler";

export interface Style {
  isBold?: boolean;
  isItalic?: boolean;
  isStruck?: boolean;
  isCode?: boolean;
  shift?: "sup" | "sub";
}

export function styleOf({ attribs }: Source) {
  const declared: Record<string, string | undefined> = {};
  for (const declaration of (attribs.style ?? "").toLowerCase().split(";")) {
    const [name, value] = declaration.split(":");
    if (value) declared[name.trim()] = value.trim();
  }
  return declared;
}

export function inheritedStyle(outer: Style, source: Source): Style {
  const { name } = source;
  const declared = styleOf(source);
  const weight = declared["font-weight"]?.replace("inherit", "");
  const slant = declared["font-style"]?.replace("inherit", "");
  const line = declared["text-decoration-line"] ?? declared["text-decoration"] ?? "";
  const isTypewritten = name === "span" && /^["']?(courier|consolas|roboto mono)/.test(declared["font-family"] ?? "");
  return {
    // Google Docs wraps everything in a `<b>` of normal weight.
    isBold: weight ? /^(bold|[6-9]00)/.test(weight) : outer.isBold || name === "b" || name === "strong",
    isItalic: slant ? slant !== "normal" : outer.isItalic || name === "i" || name === "em",
    isStruck: outer.isStruck || line.includes("line-through") || ["s", "strike", "del"].includes(name),
    isCode: outer.isCode || isTypewritten || ["code", "kbd", "samp", "tt"].includes(name),
    shift: shiftOf(name, declared) ?? outer.shift,
  };
}

/** The name comes first, since many sites give `<sup>` a `vertical-align` of `baseline` and then move it. */
function shiftOf(name: string, declared: ReturnType<typeof styleOf>) {
  if (name === "sup" || name === "sub") return name;
  const places = `${declared["vertical-align"]} ${declared["font-variant-position"]}`;
  if (/\bsuper\b/.test(places)) return "sup";
  return /\bsub\b/.test(places) ? "sub" : undefined;
}
