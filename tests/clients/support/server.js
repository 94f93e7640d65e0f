import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { Drive } from "./drive.js";
import { within } from "./wait.js";

/** Starts the real binary on a free port, with an empty data directory. */
export async function startServer() {
  if (!process.env.TEST_BINARY) throw new Error("Set TEST_BINARY to the satchel binary's path.");
  const binary = path.resolve(process.env.TEST_BINARY);
  const directory = await mkdtemp(path.join(tmpdir(), "satchel-clients-"));
  // The developer's own settings, in the environment or a satchel.toml, must not leak in.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("SATCHEL_"));
  const options = {
    cwd: directory,
    env: {
      ...Object.fromEntries(inherited),
      SATCHEL_DATA_DIR: path.join(directory, "data"),
      SATCHEL_LISTEN: "127.0.0.1:0",
    },
  };

  const child = spawn(binary, ["serve"], { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "close").finally(() => rm(directory, { recursive: true }));
  process.once("exit", () => child.kill("SIGKILL"));
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text) => (log += text));
  const printed = [];
  const listening = new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      printed.push(line);
      const address = /Listening on (http:\/\/\S+)/.exec(line);
      if (address) resolve(address[1]);
    });
    closed.then(() => reject(new Error(`The server exited:\n${log}`)), reject);
  });
  const url = await within(listening, "the server to listen");

  let organizations = 0;
  return {
    url,
    printed,

    /** Each test takes an organization of its own, so that none sees another's files. */
    async newDrive() {
      const name = `School ${++organizations}`;
      const command = ["org", "create", name, "--json"];
      const { stdout } = await promisify(execFile)(binary, command, options);
      return new Drive(url, JSON.parse(stdout));
    },

    async stop() {
      child.kill("SIGTERM");
      try {
        await within(closed, "the server to stop");
      } finally {
        child.kill("SIGKILL");
      }
      if (log.includes("panicked")) throw new Error(`The server panicked:\n${log}`);
    },
  };
}
