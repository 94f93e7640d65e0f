import { existsSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

function findChromium() {
  const directories = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = NAMES.flatMap((name) => directories.map((dir) => path.join(dir, name)));
  const found = process.env.CHROMIUM || candidates.find(existsSync);
  if (!found) throw new Error("Chromium is not on PATH. Install it, or set CHROMIUM to its path.");
  return found;
}

/** Browsers treat loopback as secure. Under this name, a test's server is on plain HTTP. */
export const INSECURE_HOST = "drive.test";

export function launchBrowser() {
  return chromium.launch({
    executablePath: findChromium(),
    // In another locale, Chromium on Linux cannot save a download under a Chinese name.
    env: { ...process.env, LC_ALL: "C.UTF-8" },
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-gpu",
      "--disable-quic",
      "--disable-sync",
      `--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1`,
      "--no-first-run",
      "--no-proxy-server",
    ],
  });
}
