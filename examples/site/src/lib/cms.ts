import { FLUENTCMS_URL } from "astro:env/server";
import { Client, type Entry, type Locale } from "../fluentcms";

/** Of the delivery API and of the desk. */
export const cmsOrigin = new URL(FLUENTCMS_URL).origin;

export const published = new Client({ url: cmsOrigin });

/** The types whose entries have a page. */
export const PAGE_TYPES = ["page", "article", "product"] as const;
export type PageEntry = Entry<(typeof PAGE_TYPES)[number]>;

/** The CMS may have got a type that this site does not know yet. */
export function hasPage(entry: Entry): entry is PageEntry {
  return PAGE_TYPES.some((type) => type === entry.type);
}

export function readIn(locals: App.Locals, locale: Locale): void {
  locals.locale = locale;
  locals.cms = published.with({ locale });
}
