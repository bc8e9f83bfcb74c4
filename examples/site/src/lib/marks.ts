import type { Locale } from "../fluentcms";

interface Holder {
  type: string;
  key: string;
  fallbacks?: Record<string, Locale>;
}

/**
 * Gives the attributes for an element that shows a field of this entry, such as `seo.image` or `items[2].label`:
 * its language if it is not translated, and in a preview what a click on it edits.
 */
export function marksOf(entry: Holder, { preview }: App.Locals) {
  return (path: string) => ({
    lang: entry.fallbacks?.[path.replace(/[.[].*/, "")],
    ...(preview && { "data-cms-type": entry.type, "data-cms-key": entry.key, "data-cms-path": path }),
  });
}
