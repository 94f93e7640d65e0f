// Just enough of graphql-transport-ws to subscribe. A library would take more of the processor than
// the server does, since it makes objects for every message.
import { randomBytes } from "node:crypto";
import net from "node:net";

const [TEXT, CLOSE, PING, PONG] = [1, 8, 9, 10];
const NEXT = Buffer.from('"type":"next"');
const shared = Buffer.alloc(2 ** 16);

// With a mask of zeros, which leaves the payload as it is.
function frame(opcode, payload) {
  const size = payload.length;
  const length = size < 126 ? [0x80 | size] : [0xfe, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([0x80 | opcode, ...length, 0, 0, 0, 0]), payload]);
}

// Where `text` ends in this part of `bytes`, or -1. It spares the call out of JavaScript.
export function after(text, bytes, start, end) {
  for (let at = start; at + text.length <= end; at++) {
    let same = 0;
    while (same < text.length && bytes[at + same] === text[same]) same++;
    if (same === text.length) return at + same;
  }
  return -1;
}

// Resolves once the subscription is sent. `onNext(bytes, start, end)` must not keep the bytes.
export function subscribe(port, token, query, onNext) {
  return new Promise((resolve) => {
    let upgraded = false;
    let unread = null;
    const send = (message) => socket.write(frame(TEXT, Buffer.from(JSON.stringify(message))));

    function onFrame(opcode, bytes, start, end) {
      if (opcode === TEXT && after(NEXT, bytes, start, end) >= 0) return onNext(bytes, start, end);
      const payload = bytes.subarray(start, end);
      if (opcode === PING) return socket.write(frame(PONG, payload));
      if (opcode === CLOSE) throw new Error(`A socket was closed: ${payload.subarray(2)}`);
      const { type } = JSON.parse(payload);
      if (type === "ping") return send({ type: "pong" });
      if (type !== "connection_ack") throw new Error(`A subscriber got ${payload}`);
      send({ id: "1", type: "subscribe", payload: { query } });
      resolve();
    }

    function readHandshake(bytes, size) {
      const end = bytes.subarray(0, size).indexOf("\r\n\r\n");
      if (end < 0) return 0;
      const head = bytes.toString("latin1", 0, end);
      if (!head.startsWith("HTTP/1.1 101")) throw new Error(`A socket was refused: ${head}`);
      upgraded = true;
      send({ type: "connection_init", payload: { authorization: `Bearer ${token}` } });
      return end + 4;
    }

    function onRead(size) {
      const bytes = unread ? Buffer.concat([unread, shared.subarray(0, size)]) : shared;
      size += unread?.length ?? 0;
      let at = upgraded ? 0 : readHandshake(bytes, size);
      while (upgraded && at + 2 <= size) {
        const short = bytes[at + 1];
        if (short > 126) throw new Error("A frame is masked, or longer than 64 KiB.");
        const start = at + (short < 126 ? 2 : 4);
        const end = start + (short < 126 ? short : (bytes[at + 2] << 8) | bytes[at + 3]);
        if (end > size) break;
        onFrame(bytes[at] & 0x0f, bytes, start, end);
        at = end;
      }
      unread = at < size ? Buffer.from(bytes.subarray(at, size)) : null;
    }

    const onread = { buffer: shared, callback: onRead };
    const socket = net.connect({ port, host: "127.0.0.1", noDelay: true, onread });
    socket.on("end", () => {
      throw new Error("The server dropped a subscriber.");
    });
    socket.write(
      `GET /graphql HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\nConnection: Upgrade\r\n` +
        `Upgrade: websocket\r\nSec-WebSocket-Key: ${randomBytes(16).toString("base64")}\r\n` +
        "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: graphql-transport-ws\r\n\r\n",
    );
  });
}
