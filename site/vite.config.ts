import { defineConfig } from "vite";

export default defineConfig({
  base: "./", // the page works from any folder of a server
  worker: { format: "es" },
  build: { assetsInlineLimit: 0, reportCompressedSize: false, chunkSizeWarningLimit: 2000 },
  server: { fs: { allow: [".", "../js"] } },
});
