// An OpenAI-compatible model on loopback that plays what a test gives it.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/**
 * One reply: words; calls; or words in parts, between which it waits for the promises.
 * @typedef {string | { calls: { name: string, arguments: string }[] } | (string | Promise<unknown>)[]} Turn
 */

export class Model {
  /** A provider's `endpoint`. */
  url = "";
  /** @type {Turn[]} */
  #turns = [];
  #calls = 0;
  #server = createServer(async (request, response) => {
    if (request.method === "GET") return response.end('{"data": [{"id": "test-model"}]}');
    await json(request);
    const turn = this.#turns.shift() ?? "The test gave the model nothing more to say.";
    response.setHeader("content-type", "text/event-stream");
    /** @param {object} delta @param {string} [finish_reason] */
    const send = (delta, finish_reason) => {
      const usage = finish_reason && { prompt_tokens: 1200, completion_tokens: 80 };
      const chunk = { model: "test-model", choices: [{ index: 0, delta, finish_reason }], usage };
      response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    };
    if (typeof turn === "object" && "calls" in turn) {
      for (const [index, call] of turn.calls.entries()) {
        send({ tool_calls: [{ index, id: `call_${++this.#calls}`, type: "function", function: call }] });
      }
      send({}, "tool_calls");
    } else {
      for (const part of [turn].flat()) {
        if (typeof part === "string") send({ content: part });
        else await part;
      }
      send({}, "stop");
    }
    response.end("data: [DONE]\n\n");
  });

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (this.#server.address());
    this.url = `http://127.0.0.1:${port}/v1`;
  }

  /** Adds replies, which are given in order. @param {Turn[]} turns */
  plays(...turns) {
    this.#turns.push(...turns);
  }

  stop() {
    this.#server.close().closeAllConnections();
  }
}

/** One reply that calls `verb` once for each of `args`. @param {string} verb @param {object[]} args */
export function call(verb, ...args) {
  return { calls: args.map((each) => ({ name: verb, arguments: JSON.stringify(each) })) };
}

/** A pause in a reply, until `open` is called. */
export function gate() {
  let open = () => {};
  const opened = new Promise((resolve) => (open = () => resolve(undefined)));
  return { opened, open };
}
