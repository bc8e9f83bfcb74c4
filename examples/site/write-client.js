// Writes the typed client for the server's present schema.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";

const url = process.env.FLUENTCMS_URL ?? "http://127.0.0.1:8420";
writeFileSync("src/fluentcms.ts", execFileSync("fluentcms", ["typescript", "--client", "--url", url]));
