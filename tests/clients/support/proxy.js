import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { Readable } from "node:stream";

/** Passes on a body until it is past `after` bytes, and the rest once `halt` has resolved. */
async function* halted(body, { after, halt }) {
  let passed = 0;
  let halting;
  for await (const chunk of body) {
    yield chunk.subarray(0, -1);
    if ((passed += chunk.length) > after) await (halting ??= halt());
    yield chunk.subarray(-1);
  }
}

/** A reverse proxy that serves `target` under `prefix`, WebSockets included, and nothing else. */
export async function startProxy(target, prefix = "") {
  const { hostname: host, port } = new URL(target);
  const strays = [];
  const sockets = new Set();
  const uploads = [];
  const offsets = [];
  const faults = [];

  function innerPath({ url }) {
    if (url.startsWith(`${prefix}/`)) return url.slice(prefix.length);
    strays.push(url);
    return null;
  }

  const server = http.createServer((request, response) => {
    const path = innerPath(request);
    if (!path) return response.writeHead(404).end();
    const { method, headers } = request;
    const isUpload = method === "PATCH" || headers["content-type"]?.startsWith("multipart/");
    if (isUpload) uploads.push(headers["idempotency-key"] ?? path);
    if (method === "PATCH") offsets.push(Number(headers["upload-offset"]));
    const fault = isUpload ? faults.shift() : undefined;

    const upstream = http.request({ host, port, path, method, headers, agent: false }, (answer) => {
      response.writeHead(answer.statusCode, answer.headers);
      // After the headers, or the browser would send the request again by itself.
      if (fault?.losesAnswer) response.write("{", () => response.destroy());
      else answer.on("error", () => response.destroy()).pipe(response);
    });
    upstream.on("error", () => response.destroy());
    if (fault?.goesSilent) {
      upstream.on("socket", (socket) => sockets.add(socket));
      // The server gets the start of the body, and never learns that the browser has gone.
      return request.once("data", (chunk) =>
        upstream.write(chunk.subarray(0, -50), () => response.writeHead(502).end()),
      );
    }
    response.on("close", () => upstream.destroy());
    const body = fault?.halt ? Readable.from(halted(request, fault)) : request;
    body.on("error", () => upstream.destroy()).pipe(upstream);
    // A browser reads an early answer only once it has sent all of its request.
    response.on("finish", () => body.unpipe(upstream).resume());
  });

  server.on("upgrade", (request, socket) => {
    const path = innerPath(request);
    if (!path) return socket.destroy();
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const upstream = net.connect(port, host);
    sockets.add(upstream);
    upstream.write(`GET ${path} HTTP/1.1\r\n${headers.join("")}\r\n`);
    upstream.on("error", () => socket.destroy());
    socket.on("error", () => upstream.destroy());
    socket.pipe(upstream).pipe(socket);
  });

  server.on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}${prefix}`,
    /** Paths that were asked for outside the prefix. */
    strays,
    /** The Idempotency-Key of each multipart request so far, and the path of each tus PATCH. */
    uploads,
    /** Where in its file each tus PATCH began. */
    offsets,
    /** The next multipart request is carried out, but its answer does not arrive. */
    loseNextAnswer() {
      faults.push({ losesAnswer: true });
    },
    /** The next multipart request fails for the browser, while the server goes on waiting for it. */
    abandonNextUpload() {
      faults.push({ goesSilent: true });
    },
    /** The next upload stops once it has `reached` this many bytes, until `release` is called. */
    stallNextUpload(after = 0) {
      let release;
      const released = new Promise((resolve) => (release = resolve));
      const reached = new Promise((resolve) => {
        faults.push({ after, halt: () => (resolve(), released) });
      });
      return { reached, release };
    },
    /** The next upload loses its connection after this many bytes. */
    cutNextUpload(after) {
      faults.push({ after, halt: () => Promise.reject(new Error("The connection is cut.")) });
    },
    stop() {
      server.close();
      sockets.forEach((socket) => socket.destroy());
    },
  };
}
