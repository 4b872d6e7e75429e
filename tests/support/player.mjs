// Runs the real `placard-player`, and collects what it prints.

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const BIN_DIR = process.env.PLACARD_BIN_DIR ?? fileURLToPath(new URL("../../target/debug", import.meta.url));
const PATIENCE_MS = 60_000;

/** @typedef {ReturnType<typeof startPlayer>} Player */

/**
 * Starts a player.
 * @param {object} options
 * @param {string} [options.display] The X display to draw on.
 * @param {string} [options.server] The server's URL. Without one, name a file or folder in `args`.
 * @param {string} [options.state] A state folder that outlives this player. By default it gets one of its own.
 * @param {string} [options.renderer] `auto`, `gpu` or `cpu`.
 * @param {string[]} [options.args] Further arguments.
 * @param {Record<string, string>} [options.env] Further variables, such as `WGPU_BACKEND: "gl"`.
 */
export function startPlayer({ display, server, state, renderer = "auto", args = [], env = {} }) {
  const scratch = mkdtempSync(join(tmpdir(), "placard-player-"));
  const link = server ? ["--server", server, "--state", state ?? scratch] : [];
  const child = spawn(join(BIN_DIR, "placard-player"), [...link, "--renderer", renderer, ...args], {
    // Nothing else is inherited, so the player finds neither the tester's desktop nor their proxy or options.
    env: {
      HOME: scratch,
      XDG_RUNTIME_DIR: scratch,
      DISPLAY: display,
      // No test may switch the tester's TV or reboot their machine.
      PLACARD_CEC: "off",
      PLACARD_REBOOT_COMMAND: "off",
      RUST_LOG: "warn,placard_player=info,placard_player::frames=trace",
      ...env,
    },
  });
  const printed = { stdout: "", stderr: "" };
  const news = new EventEmitter();
  let hasEnded = false;
  for (const stream of /** @type {const} */ (["stdout", "stderr"])) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      printed[stream] += text;
      news.emit("news");
    });
  }
  /** @type {Promise<number | null>} */
  const exited = once(child, "close").then(([status]) => {
    hasEnded = true;
    news.emit("news");
    rmSync(scratch, { recursive: true, force: true });
    return status;
  });

  /**
   * @template T
   * @param {string} what
   * @param {() => T | undefined} find
   */
  async function waitFor(what, find) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    for (;;) {
      const found = find();
      if (found !== undefined) return found;
      if (hasEnded || signal.aborted) throw new Error(`the player did not print ${what}:\n${printed.stderr}`);
      await once(news, "news", { signal }).catch(() => {});
    }
  }

  const pairingCodes = () => [...printed.stdout.matchAll(/^Pairing code: (\S+)\n/gm)].map((match) => match[1]);

  return {
    pid: child.pid,
    /** Resolves to the exit status. */
    exited,
    stdout: () => printed.stdout,
    /** The log. */
    stderr: () => printed.stderr,
    /** How many frames it has presented. */
    frames: () => printed.stderr.split("placard_player::frames").length - 1,
    /** Every pairing code that it has printed. */
    pairingCodes,
    /** Waits for a pairing code, and gives the latest. */
    pairingCode: () => waitFor("a pairing code", () => pairingCodes().at(-1)),
    /**
     * Waits for the log to match.
     * @param {RegExp} pattern
     */
    logged: (pattern) => waitFor(String(pattern), () => printed.stderr.match(pattern) ?? undefined),
    /** @param {NodeJS.Signals} [signal] */
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      await exited;
    },
  };
}
