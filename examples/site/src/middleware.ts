import { defineMiddleware } from "astro:middleware";
import { cmsOrigin, readIn } from "./lib/cms";
import { localeOf } from "./lib/routes";

export const onRequest = defineMiddleware(async ({ locals, url }, next) => {
  readIn(locals, localeOf(url.pathname));
  const response = await next();
  // The development server puts styles and scripts into the page.
  const sources = import.meta.env.DEV ? "" : "default-src 'self'; img-src *; base-uri 'none'; ";
  response.headers.set("Content-Security-Policy", `${sources}frame-ancestors ${cmsOrigin}`);
  return response;
});
