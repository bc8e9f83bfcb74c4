import type { APIRoute } from "astro";
import { absolute, ROUTES } from "../lib/routes";

export const GET: APIRoute = () => {
  const closed = ["/preview/", ...Object.values(ROUTES.search)].map((path) => `Disallow: ${path}`);
  return new Response(["User-agent: *", ...closed, `Sitemap: ${absolute("/sitemap.xml")}`, ""].join("\n"));
};
