import { defineConfig } from "vite";

export default defineConfig({
  // Relative URLs let a reverse proxy serve the pages under any path.
  base: "./",
  build: {
    rolldownOptions: {
      input: ["playground.html"],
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
