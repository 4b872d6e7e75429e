// The state folder: starting with no server, and mending and bounding the cache.

import assert from "node:assert/strict";
import { existsSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { VIDEO_TOLERANCE, frameNumber, soundFile, videoFile } from "../support/media.mjs";
import { isNear } from "../support/pictures.mjs";
import { until } from "../support/wait.mjs";
import { rig, savedProgram } from "./rig.mjs";
import { BLUE, GREEN, RED, film, photo, png } from "./scenes.mjs";

const WHITE = [255, 255, 255];

const saved = (state, revision) =>
  until(`${revision} to be saved`, () => savedProgram(state).revision === revision && savedProgram(state).isComplete);

test("a player that restarts with no server in the middle of a download shows the program before it", async (t) => {
  const { mock, start, state, turns } = await rig(t);
  const revision = mock.play({ scn_1: photo(mock.blob(png(RED))) });
  const player = start();
  await saved(state, revision);
  mock.sendBlob = (bytes, response) => response.write(bytes.subarray(0, 100));
  const second = mock.play({ scn_2: photo(mock.blob(png(BLUE))) });
  await until("the second download", () => mock.downloads.length === 2 && savedProgram(state).revision === second);
  await player.stop("SIGKILL");
  await mock.stop();
  await turns(WHITE);
  start();
  await turns(RED);
});

test("a cached file that is cut short, altered or deleted is fetched again, and no other", async (t) => {
  const { mock, start, state, turns } = await rig(t);
  const blob = mock.blob(png(RED));
  const path = join(state, "blobs", blob.hash);
  const revision = mock.play({ scn_1: photo(blob) });
  const mishaps = [
    [() => {}, 1],
    [() => truncateSync(path, 100), 2],
    [() => writeFileSync(path, png(BLUE)), 3],
    [() => rmSync(join(state, "blobs"), { recursive: true }), 4],
    [() => writeFileSync(join(state, "program.json"), '{"revis'), 4],
  ];
  for (const [damage, downloads] of mishaps) {
    damage();
    const player = start();
    await turns(RED);
    await saved(state, revision);
    assert.equal(mock.downloads.length, downloads);
    await player.stop();
    await turns(WHITE);
  }
  assert.equal(mock.credentials.size, 1);

  start();
  await turns(RED);
  rmSync(path);
  mock.command("refresh");
  await until("the file to return", () => existsSync(path));
});

test("a download that breaks off or is wrong is reported and tried again", async (t) => {
  const { mock, start, turns } = await rig(t);
  const attempts = [
    (bytes, response) => response.write(bytes.subarray(0, 100), () => response.destroy()),
    (bytes, response) => response.end(png(BLUE)),
    (bytes, response) => response.end(Buffer.concat([bytes, bytes])),
    (bytes, response) => response.end(bytes),
  ];
  mock.sendBlob = (bytes, response) => attempts.shift()(bytes, response);
  mock.play({ scn_1: photo(mock.blob(png(RED))) });
  start();
  await turns(RED);
  await mock.reports("no fault", ({ faults }) => faults.length === 0);
  assert.match(mock.checkIns.flatMap(({ faults }) => faults).join(), /does not match its hash.*longer than announced/);
});

test("a download goes on where it stopped, also after a restart", async (t) => {
  const { mock, start, state, turns } = await rig(t);
  const blob = mock.blob(png(RED));
  const part = join(state, "blobs", `${blob.hash}.part`);
  const drops = [];
  mock.sendBlob = (bytes, response) => {
    const from = Number(mock.ranges.at(-1)?.match(/\d+/) ?? 0);
    if (from > 0) response.writeHead(206, { "content-range": `bytes ${from}-${bytes.length - 1}/${bytes.length}` });
    if (from === 2000) return response.end(bytes.subarray(from));
    response.write(bytes.subarray(from, from + 1000));
    drops.push(() => response.destroy());
  };
  mock.play({ scn_1: photo(blob) });
  const player = start();
  await until("the first piece", () => statSync(part).size === 1000);
  drops[0]();
  await until("the second piece", () => statSync(part).size === 2000);
  await player.stop("SIGKILL");
  start();
  await turns(RED);
  assert.deepEqual(mock.ranges, [undefined, "bytes=1000-", "bytes=2000-"]);
  assert.deepEqual(readdirSync(join(state, "blobs")), [blob.hash]);
});

test("a video that is cut short while it plays is reported and fetched again", async (t) => {
  const { mock, screen, start, state } = await rig(t);
  // The sound makes it longer than what the player holds in memory.
  const blob = mock.blob(videoFile(RED, 8, { hasSound: true }));
  const path = join(state, "blobs", blob.hash);
  // Early in the file, a decoder takes the cut for the end of the video.
  const revision = mock.play({ scn_1: film(blob) }, { anchorMs: Date.now() });
  start();
  await Promise.all([mock.shows(revision), saved(state, revision)]);
  let release;
  mock.sendBlob = (bytes, response) => (release = () => response.end(bytes));
  truncateSync(path, 100);
  await until("the player to ask for it", () => release);
  await mock.reports("the loss", ({ faults }) => /damaged or gone/.test(faults));
  assert.ok(isNear(screen.pixel(100, 300), RED, VIDEO_TOLERANCE));
  release();
  await mock.reports("the recovery", ({ faults }) => faults.length === 0);
  const numbers = new Set();
  await until("the video to move", () => numbers.add(frameNumber(screen.grab())).size > 5);
});

test("the files that the program needs outlast newer ones", async (t) => {
  const { mock, start, state } = await rig(t);
  start({ args: ["--cache-mb", "1"] });
  const [kept, ...others] = [RED, GREEN, BLUE].map((color) => mock.blob(png(color, 300, 300)));
  const sound = mock.blob(soundFile(1));
  await saved(state, mock.play({ kept: photo(kept) }, { sound }));
  for (const other of others) {
    await saved(state, mock.play({ kept: photo(kept), other: photo(other) }, { durationMs: 1000, sound }));
  }
  assert.deepEqual(readdirSync(join(state, "blobs")).sort(), [kept.hash, sound.hash, others[1].hash].sort());
  assert.equal(mock.downloads.length, 4);
});

test("the cache keeps to its limit, and content that cannot fit is reported", async (t) => {
  const { mock, start, state, middle } = await rig(t);
  start({ args: ["--cache-mb", "1"] });
  const blobs = [RED, GREEN, BLUE].map((color) => mock.blob(png(color, 320, 320)));
  for (const blob of blobs) {
    const revision = mock.play({ [blob.hash]: photo(blob) });
    await Promise.all([mock.shows(revision), saved(state, revision)]);
  }
  assert.deepEqual(readdirSync(join(state, "blobs")).sort(), [blobs[1].hash, blobs[2].hash].sort());
  mock.play({ scn_huge: photo(mock.blob(png(RED, 600, 600))) });
  await mock.reports("the refusal", ({ faults }) => /scn_huge.*do not fit/.test(faults));
  assert.deepEqual([mock.downloads.length, middle()], [3, BLUE]);
});
