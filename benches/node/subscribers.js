// Renames files at a steady rate, and times each event to each subscriber. JSON in, JSON out.
import { readFileSync } from "node:fs";
import http from "node:http";
import { json, text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { after, subscribe } from "./socket.js";

const QUERY = "subscription { fileEvents { cursor kind file { id name status } } }";
const RENAME = `mutation($id: ID!, $name: String!) {
  renameFile(id: $id, name: $name) { error { message } } }`;
const MARK = Buffer.from('"name":"tick-');
const [INDEX_DIGITS, TIME_DIGITS] = [6, 12];
const PATIENCE_MS = 30_000;

// An event shows its file as it is now, so each timed rename has a file of its own.
const { port, pid, key, tokens, rate, spareId, fileIds } = await json(process.stdin);
const delays = new Float32Array(tokens.length * fileIds.length).fill(Infinity);
const listening = new Set();
let received = 0;

const microseconds = () => Math.round(performance.now() * 1000);
const padded = (number, digits) => String(number).padStart(digits, "0");

function readNumber(bytes, start, digits) {
  let number = 0;
  for (let at = start; at < start + digits; at++) number = number * 10 + bytes[at] - 48;
  return number;
}

function record(subscriber, bytes, start, end) {
  const at = after(MARK, bytes, start, end);
  if (at < 0) return listening.add(subscriber);
  const slot = readNumber(bytes, at, INDEX_DIGITS) * tokens.length + subscriber;
  if (delays[slot] !== Infinity) throw new Error("An event came twice.");
  delays[slot] = (microseconds() - readNumber(bytes, at + INDEX_DIGITS, TIME_DIGITS)) / 1000;
  received++;
}

async function rename(id, name) {
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  const options = { host: "127.0.0.1", port, path: "/graphql", method: "POST", headers };
  const body = JSON.stringify({ query: RENAME, variables: { id, name } });
  const answer = await text(await new Promise((done) => http.request(options, done).end(body)));
  if (!answer.includes('"error":null')) throw new Error(`A rename failed: ${answer}`);
}

function processorSeconds() {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  const { user, system } = process.cpuUsage();
  return { server: (Number(stat[11]) + Number(stat[12])) / 100, client: (user + system) / 1e6 };
}

// A few at a time, to stay within the server's limit on requests under way.
const waiting = tokens.entries();
async function connectSome() {
  for (const [index, token] of waiting) {
    await subscribe(port, token, QUERY, (bytes, start, end) => record(index, bytes, start, end));
  }
}
await Promise.all(Array.from({ length: 50 }, connectSome));

// The protocol does not confirm a subscription, so only an event shows that it has begun.
for (let round = 0; listening.size < tokens.length; round++) {
  if (round * 500 > PATIENCE_MS) throw new Error(`Only ${listening.size} subscribers get events.`);
  await rename(spareId, `warm-up ${round}`);
  await sleep(500);
}

const [start, before] = [performance.now(), processorSeconds()];
const renames = fileIds.map(async (id, index) => {
  await sleep((index * 1000) / rate);
  await rename(id, `tick-${padded(index, INDEX_DIGITS)}${padded(microseconds(), TIME_DIGITS)}`);
});
await Promise.all(renames);
const deadline = performance.now() + PATIENCE_MS;
while (received < delays.length && performance.now() < deadline) await sleep(10);
const [seconds, used] = [(performance.now() - start) / 1000, processorSeconds()];

delays.sort();
const percentile = (share) => delays[Math.ceil(received * share) - 1];
const figures = {
  p50: percentile(0.5),
  p99: percentile(0.99),
  lost: delays.length - received,
  server: (100 * (used.server - before.server)) / seconds,
  client: (100 * (used.client - before.client)) / seconds,
};
process.stdout.write(JSON.stringify(figures), () => process.exit());
