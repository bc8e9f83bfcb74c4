// Bundles the editor into one module, headed by the licence of each library in it.
//
//   node bundle.js SOURCE_FOLDER OUTPUT_FILE
//
// The libraries come from the node_modules beside this script, since build.rs may not write beside the sources.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const [sources, output] = process.argv.slice(2);
const here = fileURLToPath(new URL(".", import.meta.url));

/** Keeps a node_modules that lies beside the sources from being preferred to the locked one. */
const lockedLibraries = {
  name: "locked-libraries",
  setup(bundler) {
    bundler.onResolve({ filter: /^[@a-z]/ }, ({ path, kind, importer }) => {
      if (!importer.endsWith(".ts")) return undefined;
      return bundler.resolve(path, { kind, resolveDir: here });
    });
  },
};

const { outputFiles, metafile } = await build({
  absWorkingDir: here,
  entryPoints: [resolve(sources, "editor.ts")],
  bundle: true,
  format: "esm",
  target: "es2022",
  minify: true,
  loader: { ".css": "text" },
  plugins: [lockedLibraries],
  tsconfigRaw: {},
  metafile: true,
  write: false,
});

const libraries = new Set();
for (const [path, { bytesInOutput }] of Object.entries(Object.values(metafile.outputs)[0].inputs)) {
  const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];
  if (folder && bytesInOutput > 0) libraries.add(join(here, folder));
}

const notices = [...libraries].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} has no licence file.`);
  return `${name} ${version}\n\n${readFileSync(join(folder, licence), "utf8").trim()}`;
});
const header = `/*! This file includes these libraries.\n\n${notices.join("\n\n---\n\n").replaceAll("*/", "* /")}\n*/\n`;
writeFileSync(output, header + outputFiles[0].text);
