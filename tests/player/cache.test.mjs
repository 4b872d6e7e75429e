// The state folder: starting with no server, and mending and bounding the cache.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { until } from "../support/wait.mjs";
import { rig } from "./rig.mjs";
import { BLUE, GREEN, RED, photo, png } from "./scenes.mjs";

const WHITE = [255, 255, 255];

const saved = (state, revision) =>
  until(`${revision} to be saved`, () => JSON.parse(readFileSync(join(state, "program.json"))).revision === revision);

test("a player starts from its last complete program with no server", async (t) => {
  const { mock, start, state, turns } = await rig(t);
  const revision = mock.play({ scn_1: photo(mock.blob(png(RED))) });
  const player = start();
  await saved(state, revision);
  mock.sendBlob = (bytes, response) => response.write(bytes.subarray(0, 100));
  mock.play({ scn_2: photo(mock.blob(png(BLUE))) });
  await until("the second download", () => mock.downloads.length === 2);
  await player.stop("SIGKILL");
  await mock.stop();
  await turns(WHITE);
  start();
  await turns(RED);
  assert.deepEqual(readdirSync(join(state, "partial")), []);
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
