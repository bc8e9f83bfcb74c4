import type { Client, Filter } from "../fluentcms";

const DUE: Filter<"article"> = { _or: [{ date: { lte: "now" } }, { date: { exists: false } }] };

/** Newest first, with what their cards show. One with a later date is listed from that day. */
export function articles(cms: Client, page: { limit: number; offset?: number }, filter: Filter<"article"> = {}) {
  return cms.list("article", {
    ...page,
    filter: { _and: [filter, DUE] },
    sort: ["-date"],
    fields: ["headline", "date", "seo.description", "seo.image"],
  });
}

export type ArticleCard = Awaited<ReturnType<typeof articles>>["items"][number];
