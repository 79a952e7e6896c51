// A server before the sandbox, which can refuse writes while it passes reads on.

import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

export class Gateway {
  /** While this is set, it answers every write. @type {{ status: number, message: string } | null} */
  refusal = null;
  /** It answers reads with an error too. */
  isDown = false;

  /** Gives the URL to use in place of `sandbox`. @param {string} sandbox */
  async before(sandbox) {
    const server = createServer(async (request, response) => {
      const { method, headers } = request;
      const body = method === "GET" ? undefined : new Uint8Array(await buffer(request));
      if (this.isDown) return void response.writeHead(503, { "retry-after": "0" }).end();
      if (body && this.refusal) {
        const error = { code: "Internal_ServerError", message: this.refusal.message };
        return void response.writeHead(this.refusal.status, { "retry-after": "0" }).end(JSON.stringify({ error }));
      }
      const passed = ["content-type", "if-match"].flatMap((name) => (headers[name] ? [[name, `${headers[name]}`]] : []));
      const reply = await fetch(new URL(sandbox).origin + request.url, { method, body, headers: Object.fromEntries(passed) });
      response.writeHead(reply.status).end(await reply.text());
    });
    await once(server.unref().listen(0, "127.0.0.1"), "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
    return `http://127.0.0.1:${port}/BC`;
  }
}
