// oidc-provider, behind TLS. Its own pages load a font from elsewhere, so it is given plain ones.

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { authority, startTlsProxy } from "./tls-proxy.js";

/** Its secret has characters that HTTP Basic must have escaped. */
const CLIENT = { client_id: "cms", client_secret: "a made-up secret: 100% +/=" };
const FORM = `<!doctype html><title>Provider</title><link rel="icon" href="/icon">
<form method="post"><label>Account <input name="account"></label>
<button>Continue</button><button name="cancel" value="yes">Cancel</button></form>`;

/**
 * Signs in whichever account is typed, and grants what the client asks.
 *
 * @param {Provider} provider
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:http").ServerResponse} response
 */
async function interact(provider, request, response) {
  if (request.method === "GET") return void response.writeHead(200, { "content-type": "text/html" }).end(FORM);
  const form = new URLSearchParams(await text(request));
  if (form.has("cancel")) return provider.interactionFinished(request, response, { error: "access_denied" });
  const { params } = await provider.interactionDetails(request, response);
  const accountId = form.get("account");
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

/**
 * Starts a provider for the site at `siteUrl`, and gives the variables that tell the site of it. As the specification
 * allows, addresses are in its userinfo and not in its ID tokens.
 *
 * @param {import("node:test").TestContext} test
 * @param {string} siteUrl
 * @param {Record<string, object>} accounts The claims of each subject
 */
export async function startIdentityProvider(test, siteUrl, accounts) {
  const proxy = await startTlsProxy(test, "127.0.0.1");
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(proxy.url, {
    clients: [{ ...CLIENT, redirect_uris: [`${siteUrl}/sign-in/sso/return`] }],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["made up"] },
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 60, Grant: 600, IdToken: 60, Interaction: 600, Session: 600 },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
    renderError: (context, error) => {
      context.body = error;
    },
  });
  provider.proxy = true;
  const answer = provider.callback();
  const server = createServer((request, response) => {
    if (request.url?.startsWith("/interaction/")) return interact(provider, request, response);
    return answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  proxy.forwardTo(`http://127.0.0.1:${server.address().port}`);
  const variables = {
    FLUENTCMS_OIDC_ISSUER: proxy.url,
    FLUENTCMS_OIDC_CLIENT_ID: CLIENT.client_id,
    FLUENTCMS_OIDC_SECRET: CLIENT.client_secret,
    SSL_CERT_FILE: authority,
  };
  return { url: proxy.url, variables };
}
