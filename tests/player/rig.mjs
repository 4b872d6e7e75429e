// A screen, a mock server and players that end with their test, and the means to judge what the screen shows.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { startPlayer } from "../support/player.mjs";
import { until } from "../support/wait.mjs";
import { startXvfb } from "../support/xvfb.mjs";
import { startMock } from "./mock.mjs";

/** Each way of drawing: the player's options, and how it then names its adapter. */
export const RENDERERS = {
  cpu: { renderer: "cpu" },
  vulkan: { renderer: "gpu", env: { WGPU_BACKEND: "vulkan" }, adapter: /\(vulkan\)$/ },
  gl: { renderer: "gpu", env: { WGPU_BACKEND: "gl" }, adapter: /\(gl\)$/ },
};

/** What a state folder holds for the next start. */
export const savedProgram = (state) => JSON.parse(readFileSync(join(state, "program.json")));

/** The variables under which a program's wall clock is wrong, by an offset such as `-1h`. */
export const wrongClock = (offset) => ({
  LD_PRELOAD: "/usr/$LIB/faketime/libfaketimeMT.so.1",
  FAKETIME: offset,
  FAKETIME_DONT_FAKE_MONOTONIC: "1",
  NO_FAKE_STAT: "1",
});

/** The bare screen is white, so that a window that is missing or too small shows. */
export async function rig(t, { width = 640, height = 360 } = {}) {
  const [screen, mock] = await Promise.all([startXvfb({ width, height, white: true }), startMock()]);
  const folder = mkdtempSync(join(tmpdir(), "placard-rig-"));
  const state = join(folder, "state");
  const players = [];
  t.after(async () => {
    await Promise.all(players.map((player) => player.stop()));
    await Promise.all([screen.stop(), mock.stop()]);
    rmSync(folder, { recursive: true });
  });
  // The bare screen has a cursor at its very middle.
  const middle = () => screen.pixel((width >> 1) - 30, height >> 1);
  return {
    screen,
    mock,
    folder,
    state,
    middle,
    start(options = {}) {
      players.push(startPlayer({ display: screen.display, server: mock.url, state, ...options }));
      return players.at(-1);
    },
    /** Waits until the middle of the screen has a colour. */
    turns: (color) => until(`the screen to turn ${color}`, () => isDeepStrictEqual(middle(), color), { everyMs: 5 }),
    /** Every colour that the middle of the screen takes on its way to `last`. */
    async colorsUntil(last) {
      const [colors, deadline] = [[middle()], Date.now() + 60_000];
      while (!isDeepStrictEqual(colors.at(-1), last)) {
        assert.ok(Date.now() < deadline, `the screen stayed ${colors.at(-1)}`);
        await breathe();
        const color = middle();
        if (!isDeepStrictEqual(color, colors.at(-1))) colors.push(color);
      }
      return colors;
    },
  };
}
