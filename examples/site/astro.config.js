import node from "@astrojs/node";
import { defineConfig, envField } from "astro/config";

// A secret is read when the server runs, and is in no built file.
const onServer = /** @type {const} */ ({ context: "server", access: "secret" });

export default defineConfig({
  output: "server",
  // A page is sent whole, so that one whose content cannot be read gets an error's status.
  adapter: node({ mode: "standalone", experimentalDisableStreaming: true }),
  // The content security policy allows no inline style or script.
  build: { inlineStylesheets: "never" },
  vite: { build: { assetsInlineLimit: 0 } },
  devToolbar: { enabled: false },
  session: false,
  env: {
    schema: {
      SITE_URL: envField.string({ ...onServer, url: true, default: "http://localhost:4321" }),
      FLUENTCMS_URL: envField.string({ ...onServer, url: true, default: "http://127.0.0.1:8420" }),
      FLUENTCMS_PREVIEW_TOKEN: envField.string({ ...onServer, optional: true }),
    },
  },
});
