import locales from "@react-aria/optimize-locales-plugin";
import { defineConfig } from "vite";
import { gzipAssets } from "./tools/gzip.js";

const DEV_SERVER = "http://127.0.0.1:8000";

export default defineConfig({
  // Relative URLs let a reverse proxy serve the pages under any path.
  base: "./",
  plugins: [{ ...locales.vite({ locales: ["en-US", "zh-CN"] }), enforce: "pre" }, gzipAssets()],
  server: {
    proxy: { "^/(graphql|download/|tus|healthz)": { target: DEV_SERVER, ws: true } },
  },
  build: {
    rolldownOptions: {
      input: ["index.html", "playground.html"],
      onLog(level, log, report) {
        // React libraries carry "use client" by the hundred; it means nothing in a browser bundle.
        if (log.code !== "MODULE_LEVEL_DIRECTIVE") report(level, log);
      },
    },
    chunkSizeWarningLimit: 1200,
    reportCompressedSize: false,
  },
  css: {
    postcss: {
      plugins: [
        {
          // GraphiQL inlines 350 kB of fonts that have no Chinese. System fonts replace them.
          postcssPlugin: "drop-web-fonts",
          AtRule: { "font-face": (rule) => void rule.remove() },
        },
      ],
    },
  },
});
