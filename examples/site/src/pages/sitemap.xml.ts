// The CMS serves a sitemap too, which would lack the site's own pages.

import type { APIRoute } from "astro";
import { PAGE_TYPES, published } from "../lib/cms";
import { absolute, LOCALES, ROUTES } from "../lib/routes";

function inXml(path: string): string {
  return absolute(path).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function url(path: string, alternates: Record<string, string> = {}, changed: string | null = null): string {
  const links = Object.entries(alternates).map(
    ([code, other]) => `<xhtml:link rel="alternate" hreflang="${code}" href="${inXml(other)}"/>`,
  );
  return `<url><loc>${inXml(path)}</loc>${changed ? `<lastmod>${changed}</lastmod>` : ""}${links.join("")}</url>`;
}

export const GET: APIRoute = async () => {
  const lines = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:xhtml="http://www.w3.org/1999/xhtml">',
  ];
  for (const locale of LOCALES) {
    for (const paths of [ROUTES.teas, ROUTES.blog]) lines.push(url(paths[locale], paths));
    for (const type of PAGE_TYPES) {
      for await (const entry of published.all(type, { locale, depth: 0 })) {
        if (entry.url) lines.push(url(entry.url, entry.alternates, entry.provenance.published_at));
      }
    }
  }
  return new Response(`${lines.join("\n")}\n</urlset>\n`, { headers: { "Content-Type": "application/xml" } });
};
