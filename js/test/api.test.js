// Holds the package to the record of its API in api.txt. "make api-js" rewrites that.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { test } from "node:test";

const folder = new URL("..", import.meta.url);
const read = (path) => readFileSync(new URL(path, folder), "utf8");

test("the API is as recorded", async () => {
  const { name, exports, bin } = JSON.parse(read("package.json"));
  const sections = [];
  const declarations = new Set();
  for (const [path, { types }] of Object.entries(exports)) {
    if (!types) continue;
    const entry = posix.join(name, path);
    sections.push([`import "${entry}"`, Object.keys(await import(entry)).join("\n")]);
    declarations.add(posix.normalize(types));
  }
  for (const path of declarations) {
    const text = read(path).replace(/^ *\/\*\*.*?\*\/\n/gms, "");
    sections.push([path, text.replaceAll(/^(export type \w*Op = .*)/gm, (ops) => ops.replaceAll(" | ", "\n    | "))]);
    for (const [, stem] of text.matchAll(/from "(\..*)\.js"/g)) declarations.add(posix.join(path, `../${stem}.d.ts`));
  }
  for (const [command, script] of Object.entries(bin)) {
    const help = execFileSync(process.execPath, [script, "--help"], { cwd: folder, encoding: "utf8" });
    sections.push([`npx ${command}`, help.match(/(?<=^ +(?:-\w+, )*)--?\w+/gm).join("\n")]);
  }
  const api = sections.map(([title, text]) => `# ${title}\n${text.trim()}\n`).join("\n");
  if (process.env.SINTER_UPDATE_API) writeFileSync(new URL("api.txt", folder), api);
  assert.equal(api, read("api.txt"), 'if the change only adds to the API, record it with "make api-js"');
});
