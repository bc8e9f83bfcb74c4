// Moving in from another system's export, in a real browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults, openDesk, screenshot } from "./browser.js";

const post = (id, slug, status, body) => `<item><title>${slug}</title><link>https://tea.example/${slug}/</link>
  <content:encoded><![CDATA[${body}]]></content:encoded><wp:post_id>${id}</wp:post_id>
  <wp:post_name>${slug}</wp:post_name><wp:status>${status}</wp:status><wp:post_type>post</wp:post_type></item>`;

const wxr = `<rss xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:wp="http://wordpress.org/export/1.2/">
  <channel><link>https://tea.example</link>
  ${post(1, "sencha", "publish", '<img src="/wp-content/uploads/<b>pot.png"><script>alert(1)</script>Green')}
  ${post(2, "assam", "draft", "Black")}
  </channel></rss>`;

const file = (text) => ({ name: "tea.xml", mimeType: "text/xml", buffer: Buffer.from(text) });

test("an empty site offers to move in, and reports what it could not carry", async (t) => {
  const { site, page } = await openDesk(t, { holds: "nobody" });
  await page.getByLabel(/name/i).fill("Demo admin");
  await page.getByLabel(/email/i).fill("admin@example.com");
  await page.getByLabel(/password/i).fill("a made-up password");
  await Promise.all([page.waitForEvent("load"), page.getByRole("button").click()]);
  await screenshot(page, "moving-in-offer");
  await page.getByRole("link", { name: "Move in from WordPress" }).click();
  const sets = async () => (await site.call("list_change_sets", {})).items;
  async function send(text, button) {
    await page.getByLabel("Its export").setInputFiles(file(text));
    await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: button }).click()]);
  }

  await send("{}", "Move in");
  await page.getByRole("alert").getByText("This is no WordPress export").waitFor();
  await send(wxr, "Only show what would happen");
  await page.getByText(/This would propose 6 types.* 1 entry/).waitFor();
  assert.deepEqual(await sets(), []);

  assert.equal(await page.getByLabel("Types to bring").count(), 0);
  const orders = wxr.replace("<wp:post_type>post", "<wp:post_type>executive_order");
  await send(orders, "Only show what would happen");
  await page.getByText("Types that seem to hold what visitors sent (1)").waitFor();
  await page.getByLabel("Types to bring").fill("executive_order");
  await send(orders, "Only show what would happen");
  await page.getByText(/This would propose 7 types.* 1 entry/).waitFor();

  await send(wxr, "Move in");
  const result = page.getByRole("region", { name: "Result" });
  await result.getByText("Markup that Markdown cannot hold (1)").click();
  await result.getByText("It had a <script>.").waitFor();
  await result.getByText("Missing files").click();
  await result.getByText("media/<b>pot.png").waitFor();
  assert.deepEqual(await accessibilityFaults(page), []);
  await screenshot(page, "moving-in-report");
  await page.getByRole("link", { name: "Review the set" }).click();
  await page.getByRole("heading", { name: "Move in from WordPress" }).waitFor();
  const [set] = await sets();
  let checks;
  do checks = await site.call("get_change_set_checks", { id: set.id });
  while (checks.state === "checks_running");
  site.cli("review", "approve", set.id, "--publish");

  await page.goto("/move-in");
  await send(wxr, "Move in");
  await result.getByText("Nothing that was published there is new here. 1 draft is new or changed.").waitFor();
  await page.getByRole("link", { name: "Open the drafts" }).click();
  await page.getByRole("heading", { name: "What was not published in WordPress" }).waitFor();
});
