// A proxy on loopback that ends TLS, as a deployment's does. Its certificates are made with openssl for each run.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folder = mkdtempSync(join(tmpdir(), "fluentcms-tls-"));
process.once("exit", () => rmSync(folder, { recursive: true }));

/** @param {string} command */
const openssl = (command) => execFileSync("openssl", command.split(" "), { cwd: folder, stdio: "pipe" });

const EXTENSIONS = `
[req]
distinguished_name = name
[name]
[authority]
basicConstraints = critical, CA:TRUE
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash
[server]
basicConstraints = CA:FALSE
extendedKeyUsage = serverAuth
authorityKeyIdentifier = keyid
subjectAltName = DNS:localhost, IP:127.0.0.1
`;
const NEW_KEY = "-config openssl.cnf -newkey rsa:2048 -nodes";
writeFileSync(join(folder, "openssl.cnf"), EXTENSIONS);
openssl(`req -x509 ${NEW_KEY} -extensions authority -days 2 -subj /CN=Tests -keyout ca.key -out ca.pem`);
openssl(`req ${NEW_KEY} -subj /CN=localhost -keyout server.key -out server.csr`);
openssl(
  "x509 -req -in server.csr -CA ca.pem -CAkey ca.key -set_serial 1 -days 2 -extfile openssl.cnf -extensions server -out server.pem",
);

/**
 * The file of the authority that signs every proxy's certificate. Our binary and Python trust it as `SSL_CERT_FILE`,
 * and Node.js as `NODE_EXTRA_CA_CERTS`. A browser's context needs `ignoreHTTPSErrors`.
 */
export const authority = join(folder, "ca.pem");

/**
 * Listens until the test ends. Its address comes first, since a server must be told it; `forwardTo` then names the
 * servers behind it, which take requests in turn. To a browser, the two hosts are different sites.
 *
 * It runs in the test's process, so whatever goes through it must not be started with `execFileSync`.
 *
 * @param {import("node:test").TestContext} test
 * @param {"localhost" | "127.0.0.1"} host
 * @returns {Promise<{url: string, forwardTo: (...origins: string[]) => void}>}
 */
export async function startTlsProxy(test, host = "localhost") {
  /** @type {string[]} */
  let servers = [];
  let turn = 0;
  const identity = { key: readFileSync(join(folder, "server.key")), cert: readFileSync(join(folder, "server.pem")) };
  const proxy = createServer(identity, (incoming, outgoing) => {
    // With a body, a browser shows it as a page, which can be reloaded once there is a server.
    if (servers.length === 0) return void outgoing.writeHead(502, { "content-type": "text/plain" }).end("No server");
    const headers = { ...incoming.headers, "x-forwarded-proto": "https" };
    const options = { method: incoming.method, path: incoming.url, headers, agent: false };
    const forwarded = request(servers[turn++ % servers.length], options, (answer) => {
      outgoing.writeHead(answer.statusCode ?? 502, answer.rawHeaders).flushHeaders();
      answer.on("error", () => outgoing.destroy()).pipe(outgoing);
    });
    forwarded.on("error", () => (outgoing.headersSent ? outgoing.destroy() : outgoing.writeHead(502).end()));
    outgoing.on("close", () => forwarded.destroy());
    incoming.pipe(forwarded);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  test.after(() => proxy.close().closeAllConnections());

  /** @param {string[]} origins */
  function forwardTo(...origins) {
    servers = origins;
  }
  const { port } = /** @type {import("node:net").AddressInfo} */ (proxy.address());
  return { url: `https://${host}:${port}`, forwardTo };
}
