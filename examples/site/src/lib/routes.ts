// The pages that are the site's own. Every other path is looked up in the CMS.

import { SITE_URL } from "astro:env/server";
import type { Locale } from "../fluentcms";

export const LOCALES = ["en", "fr"] as const satisfies Locale[];

export const ROUTES = {
  home: { en: "/", fr: "/fr" },
  teas: { en: "/teas", fr: "/fr/thes" },
  blog: { en: "/blog", fr: "/fr/blog" },
  search: { en: "/search", fr: "/fr/recherche" },
} satisfies Record<string, Record<Locale, string>>;

export function localeOf(path: string): Locale {
  return /^\/fr(\/|$)/.test(path) ? "fr" : "en";
}

export function routeAt(path: string): keyof typeof ROUTES | undefined {
  const plain = path.replace(/(.)\/$/, "$1");
  const names = Object.keys(ROUTES) as (keyof typeof ROUTES)[];
  return names.find((name) => ROUTES[name][localeOf(plain)] === plain);
}

/** `Astro.url` is partly decoded, which garbles a key that has `%` in it. */
export function sentPath(request: Request): string {
  return new URL(request.url).pathname;
}

export function absolute(path: string): string {
  return new URL(SITE_URL).origin + path;
}

const PAGE_SIZE = 12;

/** The part of a list that `?page=` asks for. */
export function paging(url: URL): { limit: number; offset: number } {
  const page = url.searchParams.get("page") ?? "";
  return { limit: PAGE_SIZE, offset: /^[1-9]\d{0,5}$/.test(page) ? (Number(page) - 1) * PAGE_SIZE : 0 };
}
