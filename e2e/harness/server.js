// The real binary, with a data folder of its own.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

const BINARY =
  process.env.COUNTERSIGN_BIN ?? join(import.meta.dirname, "../../target/debug/countersign");

export class Countersign {
  /** The server's address, once it is started. */
  url = "";
  /** @type {import("node:child_process").ChildProcess[]} */
  #children = [];

  /** @param {string} folder */
  constructor(folder) {
    this.folder = folder;
    /** Holds no provider's key, so that no test reaches a real model. @type {NodeJS.ProcessEnv} */
    this.env = { PATH: process.env.PATH, COUNTERSIGN_DATA: join(folder, "data") };
  }

  static async create() {
    return new Countersign(await mkdtemp(join(tmpdir(), "countersign-e2e-")));
  }

  /** Runs a command to its end, and gives what it printed. @param {string[]} args */
  async run(...args) {
    return (await promisify(execFile)(BINARY, args, { env: this.env })).stdout.trim();
  }

  /** Applies a configuration folder. @param {Record<string, string>} files by path */
  async apply(files) {
    const folder = await mkdtemp(join(this.folder, "configuration-"));
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), text);
    }
    await this.run("apply", folder);
  }

  /** Starts a Business Central sandbox, and gives its address. @param {string[]} args */
  async sandbox(...args) {
    return (await this.#start(["sandbox", ...args])).url;
  }

  /** Starts the server. `link()` gives the sign-in link that it prints. @param {string[]} args */
  serve(...args) {
    return this.#serve(["serve", ...args]);
  }

  /** @param {string[]} args */
  demo(...args) {
    return this.#serve(["demo", ...args]);
  }

  /** Signs in, and lands on the role center.
   * @param {import("@playwright/test").Page} page @param {string} user */
  async signIn(page, user) {
    await page.goto(await this.run("link", user, "--url", this.url));
    await page.waitForURL(`${this.url}/`);
  }

  async stop() {
    for (const child of this.#children) {
      if (child.kill("SIGKILL")) await once(child, "exit");
    }
    await rm(this.folder, { recursive: true });
  }

  /** @param {string[]} args */
  async #serve(args) {
    const { url, printed } = await this.#start(args);
    this.url = url;
    return { url, link: () => printed(/(http\S+\/sign-in\/link\/\S+)\n/) };
  }

  /** @param {string[]} args */
  async #start(args) {
    const child = spawn(BINARY, [...args, "--listen", "127.0.0.1:0"], { env: this.env });
    this.#children.push(child);
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (it) => (output += it));
    const closed = once(child, "close").then(() => true);
    /** @param {RegExp} pattern */
    const printed = async (pattern) => {
      for (;;) {
        const found = pattern.exec(output);
        if (found) return found[1];
        const hasEnded = (await Promise.race([once(child.stdout, "data"), closed])) === true;
        if (hasEnded) throw new Error(`countersign ${args[0]} ended:\n${output}`);
      }
    };
    return { url: await printed(/listening on (\S+)\n/), printed };
  }
}
