// Every page passes axe and fits its window. Set FLUENTCMS_TEST_SCREENSHOTS to a folder to get a
// picture of each.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot } from "./browser.js";
import { TASTING, VALUES } from "./every-field.js";

const PAGES = [
  "/",
  "/sets",
  "/sets?turn=sent_back",
  "/calendar",
  "/requests",
  "/ask",
  "/tasks",
  "/task-editor",
  "/runs",
  "/entries",
  "/draft",
  "/search",
  "/search?q=tea",
  "/entries/product",
  "/entries/page?status=review",
  "/entries/tasting?field.1=starts&field.2=tea&value.2=assam&add=level",
  "/entries/page/home",
  "/entries/product/sencha",
  "/move?item=entries/product/sencha",
  "/restore?item=entries/product/sencha&version=1",
  "/entries/tasting/spring",
  "/edit/page?key=home",
  "/edit/product?key=sencha",
  "/edit/tasting?key=spring",
  "/delete?item=entries/product/sencha",
  "/facts",
  "/files",
  "/entries/_media/room.png",
  "/file-editor",
  "/import",
  "/move-in",
  "/files?status=unpublished",
  "/redirects",
  "/components",
  "/component-editor",
  "/settings",
  "/types",
  "/type-editor?slug=product",
  "/rules",
  "/rule-editor?key=no-hype",
  "/rule-editor?kind=routing",
  "/people",
  "/connections",
  "/signing-in",
  "/agents",
  "/tokens",
  "/webhooks",
  "/webhooks?format=slack",
  "/audit",
  "/unreviewed",
  "/calls",
  "/backup",
  "/account",
  "/sign-in",
  "/sets/absent",
];

const windows = {
  light: { colorScheme: "light", viewport: { width: 1280, height: 860 } },
  "dark-phone": { colorScheme: "dark", viewport: { width: 390, height: 800 } },
};

for (const [name, options] of Object.entries(windows)) {
  test(`every page is accessible and fits: ${name}`, async (t) => {
    const { site, page } = await openDesk(t, options);
    const spring = { type: "tasting", key: "spring", values: VALUES };
    await site.publish([...TASTING, ["create_entry", spring]]);
    const arabic = { title: "شاي أخضر", body: "انقع الشاي دقيقتين، ثم قدّمه." };
    const home = { type: "page", key: "home", base_version: 1, values: arabic };
    await site.propose([["update_entry", home]]);
    const sets = (await site.call("list_change_sets", {})).items.map(({ url }) => url);

    const faults = [];
    for (const [number, path] of [...sets, ...PAGES].entries()) {
      assert.equal((await page.goto(path)).status(), path === "/sets/absent" ? 404 : 200, path);
      faults.push(...(await accessibilityFaults(page)));
      const excess = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
      if (excess > 0) faults.push(`${path} is too wide`);
      await screenshot(page, `${name}-${number}`);
    }
    assert.deepEqual(faults, []);
  });
}
