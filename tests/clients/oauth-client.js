// The least that an assistant does to connect.

import { createHash } from "node:crypto";
import { until } from "./browser.js";

const VERIFIER = "a-made-up-verifier-that-is-long-enough-for-the-rule";

/** A client whose callback is a page of the site itself, so that nothing else need listen. */
export async function register(site, name, publicUrl = site.url) {
  const redirect = `${publicUrl}/health`;
  const body = JSON.stringify({ client_name: name, redirect_uris: [redirect] });
  const { client_id } = await (await fetch(`${site.url}/oauth/register`, { method: "POST", body })).json();
  const challenge = createHash("sha256").update(VERIFIER).digest("base64url");
  const request = { client_id, response_type: "code", code_challenge: challenge, code_challenge_method: "S256" };

  async function answerAt(page) {
    await until(async () => page.url().startsWith(redirect));
    return new URL(page.url()).searchParams;
  }

  async function exchange(page) {
    const code = (await answerAt(page)).get("code");
    const form = new URLSearchParams({ client_id, grant_type: "authorization_code", code, code_verifier: VERIFIER });
    return (await fetch(`${site.url}/oauth/token`, { method: "POST", body: form })).json();
  }
  return { consentPath: `/oauth/authorize?${new URLSearchParams(request)}`, answerAt, exchange };
}
