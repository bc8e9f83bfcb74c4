// A Mailpit on loopback: a real mail server, whose mail the test can read.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { until } from "./browser.js";

export const mailpit = process.env.FLUENTCMS_TEST_MAILPIT;

async function freeAddress() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

/** Its `variables` have a site send to it. */
export async function startMailpit(test) {
  const smtp = await freeAddress();
  const api = await freeAddress();
  const folder = mkdtempSync(join(tmpdir(), "mailpit-"));
  const options = ["--disable-version-check", "--smtp-disable-rdns", "--quiet", "--smtp", smtp, "--listen", api];
  const server = spawn(mailpit, options, { env: { TMPDIR: folder }, stdio: "inherit" });
  const exited = once(server, "exit");
  test.after(async () => {
    server.kill("SIGKILL");
    await exited;
    rmSync(folder, { recursive: true });
  });
  const get = async (path) => (await fetch(`http://${api}/api/v1/${path}`)).json();
  await until(() => get("messages"), "Mailpit listens");

  /** Waits for a mail to the address that holds these words, and gives the link that follows them. */
  async function linkAfter(address, words) {
    let link;
    await until(async () => {
      for (const message of (await get("messages")).messages) {
        if (message.To[0].Address !== address) continue;
        const { Text } = await get(`message/${message.ID}`);
        link ??= Text.split(words)[1]?.match(/^http\S+/m)?.[0];
      }
      return link;
    }, `${address} reads ${words}`);
    return link;
  }

  const variables = {
    FLUENTCMS_SMTP_URL: `smtp://${smtp}`,
    FLUENTCMS_MAIL_FROM: "desk@example.com",
    FLUENTCMS_NOTIFY_AFTER: "1",
  };
  return { variables, linkAfter };
}
