// A button on a set's page does what it says or nothing, whatever a colleague did meanwhile.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openDesk, screenshot } from "./browser.js";

const LATER = "2099-01-01T09:00";
const AS_BEN = ["--as", "ben@example.com"];

const note = (key) => ["create_entry", { type: "page", key, values: { title: key, body: "Tea." } }];
const routing = (outcome) => ({
  text: "Pages need care.",
  kind: "routing",
  routing: { when: "content_type == 'page'", ...JSON.parse('{"then": "review"}'), ...outcome },
});

/** The demo's editor has a waiting set of two items on screen, and Ben is a reviewer. */
async function withWaitingSet(t, rule) {
  const desk = await openDesk(t, { timezoneId: "UTC" });
  const { site, page, send } = desk;
  const ben = await desk.colleague("ben", "reviewer");
  if (rule) site.publishRule("care", rule);
  let count = 0;
  async function openAnother() {
    count += 1;
    const set = await site.propose([note(`a${count}`), note(`b${count}`)]);
    await page.goto(set.url);
    return { ...set, firstItem: `entries/page/a${count}` };
  }
  const read = async ({ id }) => (await site.call("get_change_set", { id })).change_set;
  const open = (name) => page.locator(".bar").getByRole("button", { name, exact: true }).click();
  const confirm = (name) => send(name, page.getByRole("dialog"));
  const alert = () => page.getByRole("alert").first().textContent();
  page.on("dialog", (question) => question.accept());
  return { ...desk, ben, openAnother, read, open, confirm, alert, set: await openAnother() };
}

test("a time under Publish later schedules on Enter, and never publishes now", async (t) => {
  const { page, field, state, open, confirm, alert, read, openAnother } = await withWaitingSet(t);
  const typeTime = async () => {
    await open("Approve and publish");
    await page.getByText("Publish later").click();
    await field("Time, in UTC").fill(LATER);
  };
  for (const key of ["Enter", "Control+Enter"]) {
    await openAnother();
    await typeTime();
    await Promise.all([page.waitForEvent("load"), field("Time, in UTC").press(key)]);
    assert.equal(await state(), "Scheduled", key);
  }

  const set = await openAnother();
  await typeTime();
  await confirm("Approve and publish");
  assert.match(await alert(), /You typed a time/);
  await open("Approve and publish");
  await field("Time, in UTC").fill("");
  await Promise.all([page.waitForEvent("load"), field("Time, in UTC").press("Enter")]);
  assert.match(await alert(), /Nothing was done/);
  assert.deepEqual((await read(set)).decisions, []);
});

test("Approve only approves, though a colleague's approval has made it the last", async (t) => {
  const { site, page, set, open, confirm, state, ben } = await withWaitingSet(t, routing({ approvals: 2 }));
  assert.equal(await page.locator(".approvals").textContent(), "0 of 2 approvals");
  await open("Approve");
  assert.match(await page.getByRole("dialog").innerText(), /Yours is approval 1 of 2\. Nothing goes live yet/);
  await screenshot(page, "first-of-two");
  site.cli("review", "approve", set.id, ...AS_BEN);
  await confirm("Approve");
  assert.equal(await state(), "Approved");
  assert.equal(await site.delivered("page/a1"), undefined);
  await ben.page.goto("/");
  assert.match(await ben.page.getByRole("region", { name: "Waiting for you" }).innerText(), /2 of 2 approvals/);
});

test("Approve and publish does nothing if it could only approve", async (t) => {
  const { site, page, set, open, confirm, alert, read } = await withWaitingSet(t);
  await open("Approve and publish");
  site.publishRule("care", routing({ approvals: 2 }));
  await confirm("Approve and publish");
  assert.match(await alert(), /not enough to publish/);
  assert.deepEqual((await read(set)).decisions, []);
  assert.equal(await page.locator(".approvals").textContent(), "0 of 2 approvals");
});

test("Approve and publish does nothing if another set has got in the way", async (t) => {
  const { site, set, open, confirm, alert, read } = await withWaitingSet(t);
  await open("Approve and publish");
  await site.publish([note("a1")]);
  await confirm("Approve and publish");
  assert.match(await alert(), /so nothing was (done|approved)/);
  const { state, decisions } = await read(set);
  assert.deepEqual([state, decisions], ["awaiting_review", []]);
});

test("no button acts on a set that a colleague has taken elsewhere meanwhile", async (t) => {
  const { site, page, send, open, confirm, alert, read, openAnother } = await withWaitingSet(t);
  const review = (...args) => site.cli("review", ...args, ...AS_BEN);
  const colleagueDoes = {
    schedule: ({ id }) => [review("approve", id), review("publish", id, "--at", LATER)],
    publish: ({ id }) => review("approve", id, "--publish"),
    edit: ({ id, firstItem }) => review("edit", id, firstItem, '{"title": "Edited"}'),
    "send back": ({ id }) => review("request-changes", id, "--reason", "No."),
    "send back, and see it return unchanged": async ({ id }) => {
      review("request-changes", id, "--reason", "No.");
      for (const tool of ["reopen_change_set", "submit_change_set", "get_change_set_checks"])
        await site.call(tool, { id });
    },
    reject: ({ id }) => review("reject", id, "--reason", "No."),
  };
  const withReason = async (opener, button) => {
    await open(opener);
    await page.getByRole("dialog").getByRole("textbox").fill("My reason.");
    await confirm(button);
  };
  const buttons = {
    "Approve and publish": () => open("Approve and publish").then(() => confirm("Approve and publish")),
    "Request changes": () => withReason("Request changes", "Request changes"),
    Reject: () => withReason("Reject", "Reject"),
    "Leave out": () => send("Leave out", page.locator("article").first()),
    "Move to a new set": async () => {
      await page.getByLabel("Select").first().check();
      await withReason("Move to a new set", "Move and send back");
    },
  };
  for (const [deed, act] of Object.entries(colleagueDoes)) {
    for (const [name, press] of Object.entries(buttons)) {
      const set = await openAnother();
      await act(set);
      const before = await read(set);
      await press();
      assert.deepEqual(await read(set), before, `${name}, after ${deed}`);
      assert.match(await alert(), /changed while it was open|The set is/, `${name}, after ${deed}`);
    }
  }
});

test("a request that is refused keeps its comments and its reason", async (t) => {
  const { site, page, set, open, confirm, send } = await withWaitingSet(t);
  await page.keyboard.type("jmToo short.");
  await open("Request changes");
  await page.getByRole("dialog").getByRole("textbox").fill("Say more.");
  site.cli("review", "request-changes", set.id, "--reason", "I was first.", ...AS_BEN);
  await confirm("Request changes");
  await screenshot(page, "refused-request");
  assert.equal(await page.getByLabel("Your comment").inputValue(), "Say more.");
  await send("Post");
  const { items } = await site.call("list_comments", { change_set_id: set.id });
  assert.deepEqual(
    items.map(({ text, item }) => [text, item]),
    [
      ["Too short.", set.firstItem],
      ["Say more.", null],
    ],
  );
});

test("a comment from a page that is out of date is posted, and leads to what has changed", async (t) => {
  const { site, page, set, send, notice, open } = await withWaitingSet(t);
  await page.keyboard.type("jmFine.");
  await site.call("withdraw_change_set", { id: set.id });
  const [tool, slipped] = note("slipped");
  await site.call(tool, { ...slipped, change_set_id: set.id });
  await site.call("submit_change_set", { id: set.id });
  await send("Post");
  assert.match(await notice(), /The set has changed meanwhile/);
  assert.equal(await page.locator(".thread .text").textContent(), "Fine.");
  await open("Approve and publish");
  assert.match(
    await page.getByRole("dialog").innerText(),
    /1 has a change that no comment on that item or field asked for/,
  );
});

test("a comment is kept until the server has it, and one with no place left stays in sight", async (t) => {
  const { site, page, set, send, open, confirm, ben } = await withWaitingSet(t);
  const { page: theirs } = ben;
  await theirs.goto(set.url);
  await theirs.keyboard.type("jmFirst.");
  await ben.send("Post");
  await theirs.keyboard.type("jmSecond.");
  await theirs.context().clearCookies();
  await ben.send("Post");
  await ben.signIn("ben@example.com");
  assert.equal(await theirs.getByLabel("Your comment").inputValue(), "Second.");

  await page.keyboard.type("jmHalf a");
  await send("Leave out", page.locator("article").first());
  assert.match(await page.locator("#conversation form").innerText(), /Not posted yet, on entries\/page\/a1/);
  await open("Request changes");
  assert.match(await page.getByRole("dialog").innerText(), /also posts what you are still writing: 1 comment/);
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Cancel" }).click();
  await open("Request changes");
  await confirm("Request changes");
  const { items } = await site.call("list_comments", { change_set_id: set.id });
  assert.deepEqual(
    items.map(({ text }) => text),
    ["First."],
  );
});

test("Reject posts what is still being written", async (t) => {
  const { site, page, set, open, confirm } = await withWaitingSet(t);
  await page.keyboard.type("jmThis is why.");
  await open("Reject");
  await page.getByRole("dialog").getByRole("textbox").fill("See my comment.");
  await confirm("Reject");
  const { items } = await site.call("list_comments", { change_set_id: set.id });
  assert.deepEqual(
    items.map(({ text }) => text),
    ["This is why."],
  );
  assert.equal(await page.getByLabel("Your comment").count(), 0);
});

test("Ctrl+Enter presses the button that has the focus, and a reload does not repeat what it did", async (t) => {
  const { site, page, set, open, state, notice } = await withWaitingSet(t);
  await open("Approve and publish");
  await page.getByRole("button", { name: "Approve only" }).focus();
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Control+Enter")]);
  assert.equal(await state(), "Approved");
  assert.equal(await notice(), "Your approval is counted.");
  site.cli("review", "request-changes", set.id, "--reason", "No.", ...AS_BEN);
  await page.reload();
  assert.equal(await page.getByText("Your approval is counted.").count(), 0);
});

test("Unschedule does not drop an end that its page did not show", async (t) => {
  const { site, page, set, send, read, alert } = await withWaitingSet(t);
  const start = ["--at", `${LATER}Z`, ...AS_BEN];
  site.cli("review", "approve", set.id, ...AS_BEN);
  site.cli("review", "publish", set.id, ...start);
  await page.reload();
  site.cli("review", "publish", set.id, "--until", "2099-02-01T09:00Z", ...start);
  const before = await read(set);
  await send("Unschedule");
  assert.match(await alert(), /changed while it was open/);
  assert.deepEqual(await read(set), before);
});

test("Ctrl+Enter on a comment's Cancel posts nothing", async (t) => {
  const { site, page, set } = await withWaitingSet(t);
  await page.keyboard.type("jmNever mind.");
  await page.getByRole("button", { name: "Cancel" }).press("Control+Enter");
  assert.equal(await page.getByLabel("Your comment").count(), 0);
  assert.deepEqual((await site.call("list_comments", { change_set_id: set.id })).items, []);
});

test("posting a comment keeps the selection", async (t) => {
  const { page, send } = await withWaitingSet(t);
  await page.keyboard.type("jxmMend this.");
  await send("Post");
  assert.equal(await page.locator("[data-taken]").textContent(), "1 selected");
  await page.reload();
  assert.equal(await page.locator("[data-take]:checked").count(), 0);
});

test("while items are selected, no key approves the whole set", async (t) => {
  const { page } = await withWaitingSet(t);
  await page.keyboard.type("jxa");
  assert.equal(await page.locator("[data-taken]").textContent(), "1 selected");
  assert.equal(await page.getByRole("dialog").count(), 0);
});

test("the queue counts approvals by today's routing", async (t) => {
  const { site, page, set } = await withWaitingSet(t);
  site.cli("review", "approve", set.id);
  site.publishRule("care", routing({ approvals: 2 }));
  await page.goto("/");
  const others = await page.getByRole("region", { name: "Waiting for others" }).innerText();
  assert.match(others, /A proposal.*It needs 1 more approval.*1 of 2 approvals/s);
});

test("Resolve does not close a reply that its page did not show", async (t) => {
  const { site, page, set, send, notice } = await withWaitingSet(t);
  const { comment } = site.cli("review", "comment", set.id, "Why?", ...AS_BEN);
  await page.reload();
  await site.call("add_comment", { change_set_id: set.id, reply_to: comment.id, text: "Because." });
  await send("Resolve");
  assert.match(await notice(), /has a new reply/);
  await send("Resolve");
  assert.match(await page.locator(".thread summary").textContent(), /Resolved by Demo editor/);
});

test("a reviewer is not offered to publish what only an admin may", async (t) => {
  const { site, page, ben } = await withWaitingSet(t);
  const { url } = site.proposeRule("care", routing({ approvals: 1 }));
  await ben.page.goto(site.url + new URL(url).pathname);
  await ben.page.getByRole("button", { name: "Approve", exact: true }).click();
  await ben.send("Approve", ben.page.getByRole("dialog"));
  assert.match(await ben.page.locator(".waits").textContent(), /waits for an admin to publish it/);
  assert.equal(await ben.page.getByRole("button", { name: /Publish/ }).count(), 0);
  await page.goto("/");
  assert.match(await page.getByRole("region", { name: "Waiting for you" }).innerText(), /The rule care/);
});

test("a revert that waits says so, on both pages and in the queue", async (t) => {
  const { site, page, set, open, confirm, field, ben } = await withWaitingSet(t);
  site.cli("review", "approve", set.id, "--publish");
  site.publishRule("care", routing({ approvals: 2 }));
  await page.reload();
  await ben.page.goto(set.url);
  await open("Revert");
  await field("Why\\?").fill("Take the notes back");
  await confirm("Revert");
  assert.match(await page.locator("main").innerText(), /Nothing is undone yet.*It needs 1 more approval/);

  // Ben's page still offers a revert of his own.
  await ben.page.getByRole("button", { name: "Revert" }).click();
  await ben.field("Why\\?").fill("Mine");
  await ben.send("Revert", ben.page.getByRole("dialog"));
  const text = await ben.page.locator("main").innerText();
  assert.match(text, /nothing was done.*This set is still live\. Its revert is waiting\. It needs 1 more approval/s);
  assert.doesNotMatch(text, /Undone by/);
  await screenshot(ben.page, "waiting-revert");
  await ben.page.goto("/");
  assert.match(await ben.page.getByRole("link", { name: "Take the notes back" }).innerText(), /still live/);
});
