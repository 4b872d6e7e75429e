// What reaches the screen, with each renderer, as seen from outside the player.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PNG } from "pngjs";
import { until } from "../support/wait.mjs";
import { RENDERERS, rig } from "./rig.mjs";
import {
  BLUE,
  FADE,
  GREEN,
  INTER,
  RED,
  YELLOW,
  box,
  document,
  photo,
  pixel,
  plain,
  png,
  scene,
  turned,
  widget,
} from "./scenes.mjs";

/** Red, green, blue and yellow from the top left, clockwise, under a word that enters. */
function corners(mock, { width, height }) {
  const [w, h] = [width >> 1, height >> 1];
  const boxes = [box([0, 0, w, h], RED), box([w, h, width, height], BLUE), box([0, h, w, height], YELLOW)];
  const word = widget("text", [20, 40, 200, 80], { content: "Upright" });
  const enter = { kind: "slide", direction: "up", durationMs: 150 };
  return scene(document([...boxes, { ...word, enter }], { width, height }), { fonts: [mock.blob(INTER)] });
}

function xdotool(screen, ...words) {
  const env = { PATH: process.env.PATH, DISPLAY: screen.display };
  execFileSync("xdotool", ["search", "--name", "Placard", ...words.map(String)], { env });
}

/** How often the process's threads have gone to sleep. */
function sleeps(pid) {
  const of = (task) => readFileSync(`/proc/${pid}/task/${task}/status`, "utf8").match(/^voluntary_ctxt\D+(\d+)/m)[1];
  return readdirSync(`/proc/${pid}/task`).map(of).join();
}

for (const [name, { adapter, ...options }] of Object.entries(RENDERERS)) {
  test(`${name}: every rotation fills the screen, and its screenshot is that screen, upright`, async (t) => {
    const { mock, screen, start } = await rig(t, { width: 641, height: 363 });
    start({ ...options, args: ["--rotate", "270"] });
    for (const rotation of [null, 0, 90, 180]) {
      const degrees = rotation ?? 270;
      const size = degrees % 180 ? { width: 363, height: 641 } : { width: 641, height: 363 };
      const revision = mock.play({ [`scn_${degrees}`]: corners(mock, size) }, { rotation, version: 7 });
      const capture = await mock.screenshot();
      assert.deepEqual([capture.revision, capture.contentId, capture.version], [revision, `scn_${degrees}`, "7"]);
      const picture = PNG.sync.read(capture.body);
      const [right, bottom] = [size.width - 1, size.height - 1];
      const found = [
        [0, 0],
        [right, 0],
        [right, bottom],
        [0, bottom],
      ].map(([x, y]) => pixel(picture, x, y));
      assert.deepEqual(found, [RED, GREEN, BLUE, YELLOW]);
      const expected = turned(picture, degrees).data;
      await until(`the screen to equal its screenshot at ${degrees}°`, () => screen.grab().data.equals(expected));
      const { capabilities } = await mock.shows(revision);
      assert.deepEqual([capabilities.size, capabilities.renderer], [size, options.renderer]);
      assert.match(capabilities.adapter ?? "", adapter ?? /^$/);
    }
  });

  test(`${name}: a change fades with no blank frame, and a still scene draws nothing`, async (t) => {
    const { mock, start, turns, middle, colorsUntil } = await rig(t);
    mock.play({ scn_1: plain(RED, FADE) });
    const player = start(options);
    await turns(RED);

    const asked = new Promise((resolve) => (mock.sendBlob = (bytes, response) => resolve(() => response.end(bytes))));
    const slowFade = { in: { kind: "fade", durationMs: 1500 } };
    const revision = mock.play({ scn_2: photo(mock.blob(png(BLUE)), slowFade) });
    const release = await asked;
    assert.deepEqual(middle(), RED);
    release();
    const colors = await colorsUntil(BLUE);
    assert.ok(colors.length > 2, "some frame lies between the two scenes");
    assert.deepEqual(
      colors.filter(([red, green, blue]) => green > 0 || Math.abs(red + blue - 255) > 2),
      [],
    );

    await mock.shows(revision);
    await mock.screenshot();
    const frames = player.frames();
    await mock.shows(mock.play({ scn_2: photo(mock.blob(png(BLUE)), slowFade) }));
    await mock.screenshot();
    await sleep(500);
    assert.equal(player.frames(), frames);
  });

  test(`${name}: a window is drawn again when it is resized or uncovered`, async (t) => {
    const { mock, screen, start } = await rig(t);
    const revision = mock.play({ scn_1: plain(RED) });
    start({ ...options, args: ["--windowed", "160x90"] });
    assert.deepEqual((await mock.shows(revision)).capabilities.size, { width: 160, height: 90 });
    xdotool(screen, "windowsize", 320, 300);
    await mock.reports("the new size", ({ capabilities }) => capabilities.size.height === 300);
    const isFitted = () => `${[30, 150, 330].map((y) => screen.pixel(310, y))}` === `${[GREEN, RED, [255, 255, 255]]}`;
    await until("the canvas to be fitted", isFitted);
    xdotool(screen, "windowunmap", "--sync");
    assert.ok(!isFitted());
    xdotool(screen, "windowmap");
    await until("the picture to return", isFitted);
  });
}

test("a GPU that fails is reported, and opened again until it works", async (t) => {
  const { mock, screen, start, turns } = await rig(t);
  mock.play({ scn_1: plain(RED) });
  const player = start(RENDERERS.vulkan);
  await turns(RED);
  // No GPU has a surface this wide.
  xdotool(screen, "windowsize", 32_767, 8);
  await mock.reports("the failure", ({ faults }) => /cannot be drawn/.test(faults));
  xdotool(screen, "windowsize", 640, 360);
  await mock.reports("the recovery", ({ faults, showing }) => faults.length === 0 && showing);
  await turns(RED);
  assert.ok(player.stderr().match(/drawing with/g).length > 1);
});

test("the CPU compositor repaints only what moves, and then every thread sleeps", async (t) => {
  const { mock, start } = await rig(t);
  const late = { ...box([100, 50, 40, 30], BLUE), enter: { kind: "fade", delayMs: 300, durationMs: 1000 } };
  const revision = mock.play({ scn_1: scene(document([late])) });
  const player = start(RENDERERS.cpu);
  await mock.shows(revision);
  assert.match(
    player
      .stderr()
      .match(/presented .*/g)
      .at(-1),
    /40x30 at 100,50/,
  );
  await until("a second in which no thread wakes", async () => {
    const before = sleeps(player.pid);
    await sleep(1000);
    return sleeps(player.pid) === before;
  });
});

test("with no driver, `auto` draws on the CPU and `gpu` says what is missing", async (t) => {
  const { mock, start } = await rig(t);
  const env = { WGPU_BACKEND: "metal" };
  const insisting = start({ renderer: "gpu", env });
  assert.equal(await insisting.exited, 1);
  assert.match(insisting.stderr(), /no Vulkan or OpenGL adapter/);
  start({ env });
  assert.equal((await mock.shows(mock.play({ scn_1: plain(RED) }))).capabilities.renderer, "cpu");
});
