// Video on the screen, as seen from outside the player.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setImmediate as breathe } from "node:timers/promises";
import { PNG } from "pngjs";
import { FRAME_RATE, VIDEO_TOLERANCE, documentFile, frameNumber, gifFile, videoFile } from "../support/media.mjs";
import { isNear } from "../support/pictures.mjs";
import { until } from "../support/wait.mjs";
import { RENDERERS, rig } from "./rig.mjs";
import { BLUE, FADE, GREEN, RED, YELLOW, box, document, film, pixel, plain, png, scene, widget } from "./scenes.mjs";

const MAGENTA = [255, 0, 255];
const isLike = (color, other) => isNear(color, other, VIDEO_TOLERANCE);

/** Each colour that a pixel takes, from the first of `route` until it has been each of them in turn. */
async function follow(screen, route) {
  const [seen, deadline] = [[], Date.now() + 90_000];
  for (const goal of route) {
    do {
      assert.ok(Date.now() < deadline, `the screen stayed ${seen.at(-1)} and never turned ${goal}`);
      await breathe();
      const color = screen.pixel(100, 300);
      if (`${color}` !== `${seen.at(-1)}`) seen.push(color);
    } while (!isLike(seen.at(-1), goal));
  }
  return seen.slice(seen.findIndex((color) => isLike(color, route[0])));
}

for (const [name, { renderer, env }] of Object.entries(RENDERERS)) {
  test(`${name}: two videos play at once under a widget, and a screenshot shows them`, async (t) => {
    const { mock, screen, start } = await rig(t);
    const areas = { red: [0, 0, 320, 180], blue: [160, 180, 480, 180] };
    const videos = Object.entries(areas).map(([mediaId, area]) => widget("video", area, { mediaId, fit: "fill" }));
    const [red, blue] = [RED, BLUE].map((color) => ({ blob: mock.blob(videoFile(color, 2)), kind: "video" }));
    const over = { ...box([20, 120, 60, 40], GREEN), opacity: 0.5 };
    const revision = mock.play({ scn_1: scene(document([...videos, over]), { media: { red, blue } }) });
    const player = start({ renderer, env });
    assert.match((await mock.shows(revision)).capabilities.videoDecoder, /^(software|vaapi|nvdec|v4l2m2m)$/);

    const numbers = new Set();
    await until("screenshots of several frames", async () => {
      const picture = PNG.sync.read((await mock.screenshot()).body);
      const found = [pixel(picture, 120, 140), pixel(picture, 200, 340), pixel(picture, 50, 140)];
      assert.ok([RED, BLUE, [128, 128, 0]].every((color, index) => isLike(found[index], color)), found.join(" "));
      const [first, second] = Object.values(areas).map((area) => frameNumber(picture, area));
      return first === second && numbers.add(first).size > 2;
    });
    await until("the screen to move", () => numbers.add(frameNumber(screen.grab(), areas.blue)).size > 10);

    await player.stop();
    assert.equal(await player.exited, 0);
    assert.equal(Number(player.stdout().match(/^Frames: (\d+) presented, \d+ dropped\n/m)[1]), player.frames());
  });

  test(`${name}: a picture, a video on repeat and a fade to another leave no blank frame`, async (t) => {
    const { mock, screen, start } = await rig(t);
    const [blue, yellow] = [videoFile(BLUE, 0.4), videoFile(YELLOW, 1)].map(mock.blob);
    const sources = { a: plain(RED), b: film(blue), c: film(yellow, { transitions: { in: FADE.in } }) };
    mock.play(sources, { durationMs: 1200 });
    start({ renderer, env });
    const seen = await follow(screen, [RED, BLUE, YELLOW, RED, BLUE]);
    const isFade = ([red, green, blue]) => Math.abs(red - green) < 15 && Math.abs(red + blue - 255) < 15;
    // On a machine that is too busy for a whole turn, the fade begins at the picture.
    const isLateFade = ([red, , blue]) => red > 240 && blue < 15;
    assert.deepEqual(
      seen.filter((color) => !isFade(color) && !isLateFade(color)),
      [],
    );
  });
}

test("a video is where the loop says, after a restart and when the server's clock jumps", async (t) => {
  const { mock, screen, start } = await rig(t);
  const seconds = 12;
  const source = film(mock.blob(videoFile(RED, seconds)));
  const anchorMs = Date.now() - 4000;
  const isInStep = () => {
    const due = (((Date.now() + mock.aheadMs - anchorMs) / 1000) % seconds) * FRAME_RATE;
    return isLike(screen.pixel(100, 300), RED) && Math.abs(frameNumber(screen.grab()) - due) < 5;
  };
  mock.play({ scn_1: source }, { anchorMs });
  const player = start();
  await until("the frame that is due", isInStep);
  await player.stop("SIGKILL");
  await until("the screen to clear", () => !isLike(screen.pixel(100, 300), RED));
  start();
  await until("the frame that is due after a restart", isInStep);
  mock.aheadMs = -3000;
  mock.play({ scn_1: source }, { anchorMs });
  await until("the frame that is due by the new time", isInStep);
});

test("a video that does not repeat plays from its start, and then nothing is drawn", async (t) => {
  const { mock, screen, start } = await rig(t);
  mock.play({ scn_1: film(mock.blob(videoFile(RED, 2)), { config: { loop: false } }) });
  const player = start();
  await until("the last frame", () => isLike(screen.pixel(100, 300), RED) && frameNumber(screen.grab()) === 49);
  await mock.screenshot();
  const frames = player.frames();
  assert.equal(frameNumber(PNG.sync.read((await mock.screenshot()).body)), 49);
  assert.ok(frames > 1 && player.frames() === frames);
});

test("a video plays in a scene that the server has composed", async (t) => {
  const { mock, screen, start } = await rig(t);
  const [file, poster] = [videoFile(RED, 1), png(BLUE)].map(mock.blob);
  const content = { video: { file, poster, durationMs: 1000, muted: true, loop: true } };
  const layers = [{ rect: { x: 0, y: 0, w: 1280, h: 720 }, radius: 0, opacity: 1, rotation: 0, content }];
  const size = { width: 1280, height: 720 };
  const revision = mock.play({ scn_1: { composed: { size, background: "lime", layers } } });
  start();
  await mock.shows(revision);
  const numbers = new Set();
  const moves = () => isLike(screen.pixel(100, 300), RED) && numbers.add(frameNumber(screen.grab())).size > 5;
  await until("the video to move", moves);
});

test("a damaged video is skipped and reported, and the item before it fills its turn", async (t) => {
  const { mock, screen, start } = await rig(t);
  const cut = mock.blob(videoFile(YELLOW, 1).subarray(0, 1500));
  mock.play({ a: plain(RED), damaged: film(cut), c: plain(BLUE) }, { durationMs: 500 });
  start();
  const seen = await follow(screen, [RED, BLUE, RED, BLUE]);
  assert.deepEqual(new Set(seen.map(String)), new Set([`${RED}`, `${BLUE}`]));
  await mock.reports("the fault", ({ faults }) => /damaged: It cannot be shown.*cut off/.test(faults));
});

test("a folder's videos, PDFs and GIFs play for their own length, whatever --seconds says", async (t) => {
  const { folder, screen, start } = await rig(t);
  writeFileSync(join(folder, "1.png"), png(RED));
  writeFileSync(join(folder, "2 with no extension"), videoFile(BLUE, 4));
  writeFileSync(join(folder, "3.pdf"), documentFile([GREEN, YELLOW]));
  writeFileSync(join(folder, "4.gif"), gifFile([BLUE, MAGENTA], 1));
  writeFileSync(join(folder, "5 cut off.mp4"), videoFile(GREEN, 1).subarray(0, 1500));
  const player = start({ server: undefined, args: [folder, "--seconds", "1"] });
  const isLate = () => isLike(screen.pixel(100, 300), BLUE) && frameNumber(screen.grab()) > 3 * FRAME_RATE;
  await until("the video's fourth second", isLate);
  const seen = await follow(screen, [GREEN, YELLOW, BLUE, MAGENTA, RED]);
  assert.deepEqual(
    seen.filter(([red, green, blue]) => red + green + blue < 240),
    [],
  );
  assert.match(player.stderr(), /skipped: .*5 cut off.mp4.*cut off/);
});
