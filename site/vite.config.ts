import { readdir, readFile, writeFile } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { defineConfig, type Plugin } from "vite";

const types: Record<string, string> = { ".wasm": "application/wasm", ".js": "text/javascript", ".css": "text/css" };

/**
 * Writes FILE.gz beside each big asset, as web servers can use, and previews from those. To compress the compiler for
 * each request would take longer than to load it.
 */
function precompress(): Plugin {
  let assets = "";
  return {
    name: "precompress",
    configResolved({ root, build }) {
      assets = join(root, build.outDir, build.assetsDir);
    },
    async writeBundle() {
      for (const name of await readdir(assets)) {
        const file = join(assets, name);
        if (types[extname(name)]) await writeFile(`${file}.gz`, gzipSync(await readFile(file)));
      }
    },
    configurePreviewServer({ middlewares }) {
      middlewares.use("/assets", async ({ url = "", headers }, response, next) => {
        const type = headers["accept-encoding"]?.includes("gzip") && types[extname(url)];
        const body = type && (await readFile(join(assets, `${basename(url)}.gz`)).catch(() => undefined));
        if (!body) return next();
        response.setHeader("Content-Type", type).setHeader("Content-Encoding", "gzip");
        response.setHeader("Cache-Control", "max-age=31536000, immutable").end(body); // its name has its hash
      });
    },
  };
}

export default defineConfig({
  base: "./", // the page works from any folder of a server
  plugins: [precompress()],
  worker: { format: "es" },
  build: { assetsInlineLimit: 0, reportCompressedSize: false, chunkSizeWarningLimit: 2000 },
  server: { fs: { allow: [".", "../js"] } },
});
