import { once } from "node:events";
import http from "node:http";
import net from "node:net";

/** A reverse proxy that serves `target` under `prefix`, WebSockets included, and nothing else. */
export async function startProxy(target, prefix) {
  const { hostname: host, port } = new URL(target);
  const strays = [];
  const sockets = new Set();

  function innerPath({ url }) {
    if (url.startsWith(`${prefix}/`)) return url.slice(prefix.length);
    strays.push(url);
    return null;
  }

  const server = http.createServer((request, response) => {
    const path = innerPath(request);
    if (!path) return response.writeHead(404).end();
    const { method, headers } = request;
    const upstream = http.request({ host, port, path, method, headers, agent: false }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    request.pipe(upstream).on("error", () => response.destroy());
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
    stop() {
      server.close();
      sockets.forEach((socket) => socket.destroy());
    },
  };
}
