// A virtual X screen with no window manager, whose pixels are read from outside the program that draws them.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** @typedef {{width: number, height: number, data: Buffer}} Picture Red, green, blue and alpha, row by row. */
/** @typedef {Awaited<ReturnType<typeof startXvfb>>} Xvfb */

/**
 * Starts Xvfb on a free display. The bare screen is black, or white with `white`.
 * @param {{width?: number, height?: number, white?: boolean}} [options]
 */
export async function startXvfb({ width = 1920, height = 1080, white = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "placard-xvfb-"));
  const screen = ["-screen", "0", `${width}x${height}x24`, "-fbdir", folder, white ? "-wr" : "-br"];
  const child = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-noreset", ...screen]);
  let errors = "";
  child.stderr.on("data", (text) => (errors += text));
  const exited = once(child, "close");
  const failed = exited.then(() => Promise.reject(new Error(`Xvfb did not start:\n${errors}`)));
  const [number] = await Promise.race([once(child.stdout, "data"), failed]);

  // The framebuffer file is an XWD picture: a big-endian header, a colour table, then blue, green, red and a spare byte.
  const file = openSync(join(folder, "Xvfb_screen0"), "r");
  const header = Buffer.alloc(100);
  readSync(file, header, 0, header.length, 0);
  const start = header.readUInt32BE(0) + header.readUInt32BE(76) * 12;

  /**
   * @param {number} first The index of the first pixel.
   * @param {number} count
   */
  function read(first, count) {
    const pixels = new Int32Array(count);
    readSync(file, pixels, 0, count * 4, start + first * 4);
    for (let i = 0; i < count; i++) {
      const pixel = pixels[i];
      pixels[i] = 0xff000000 | ((pixel & 0xff) << 16) | (pixel & 0xff00) | ((pixel >> 16) & 0xff);
    }
    return Buffer.from(pixels.buffer);
  }

  return {
    /** The value for `DISPLAY`. */
    display: `:${String(number).trim()}`,
    pid: child.pid,
    width,
    height,
    /**
     * The whole screen, as it is now.
     * @returns {Picture}
     */
    grab: () => ({ width, height, data: read(0, width * height) }),
    /**
     * One pixel's red, green and blue. It takes microseconds, so a loop of it sees every frame.
     * @param {number} x
     * @param {number} y
     */
    pixel: (x, y) => [...read(y * width + x, 1).subarray(0, 3)],
    /**
     * One row, as a picture that is read in one go.
     * @param {number} y
     * @returns {Picture}
     */
    row: (y) => ({ width, height: 1, data: read(y * width, width) }),
    async stop() {
      child.kill();
      await exited;
      closeSync(file);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
