// Runs a guest once for each line of JSON on the standard input, and answers with a line. Bytes are in base64.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { run } from "sinter-compiler";

const [path, engine] = process.argv.slice(2);
const guest = readFileSync(path);
const convert = (files, how) => Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, how(bytes)]));
const decode = (text) => Buffer.from(text, "base64");
const encode = (bytes) => Buffer.from(bytes).toString("base64");

async function answer({ stdin, files, ...options }) {
  const result = await run(guest, {
    ...options,
    engine,
    level: 0,
    stdin: decode(stdin),
    files: convert(files, decode),
  });
  const { exitCode, trap, stdoutBytes, stderr, folders, links } = result;
  const tree = { files: convert(result.files, encode), folders, links };
  return { exitCode, error: trap?.message, stdout: encode(stdoutBytes), stderr, ...tree };
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await answer(JSON.parse(line)).catch((error) => ({ error: error.message }))));
}
