// What each command does to a real player, and what the player tells of its health.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { until } from "../support/wait.mjs";
import { fakeMachine } from "./machine.mjs";
import { RENDERERS, rig, savedProgram } from "./rig.mjs";
import { BLUE, GREEN, photo, pixel, plain, png, RED } from "./scenes.mjs";

const AMBER = [251, 191, 36];

test("restart starts a new run in the same process, and each run tells how the last one ended", async (t) => {
  const { mock, start, turns } = await rig(t);
  let player = start();
  await mock.shows(mock.play({ scn_1: plain(BLUE) }));
  const runs = () => [...new Map(mock.checkIns.map(({ run }) => [run.id, run.previous])).values()];
  const id = mock.command("restart");
  assert.equal((await mock.result(id)).error, null);
  await turns(BLUE);
  for (const signal of ["SIGKILL", "SIGTERM"]) {
    const before = runs().length;
    await player.stop(signal);
    player = start();
    await until("another run", () => runs().length > before);
  }
  mock.checkIns.forEach((checkIn) => (checkIn.results = []));
  assert.equal(await mock.obeys("restart", { id }), null);
  assert.deepEqual(runs(), [null, "commanded", "abrupt", "stopped"]);
});

test("reboot runs once however often the player starts, and ends by whether the device went down", async (t) => {
  const set = await rig(t);
  const [{ mock }, machine] = [set, fakeMachine(t)];
  let player = set.start({ env: machine.env });
  const { capabilities } = await mock.shows(mock.play({ scn_1: plain(BLUE) }));
  assert.ok(capabilities.commands.includes("reboot"));

  const id = mock.command("reboot");
  await until("the reboot command", () => machine.reboots().length > 0);
  mock.isDown = true;
  machine.boot();
  for (let starts = 0; starts < 2; starts++) {
    await player.stop();
    player = set.start({ env: machine.env });
    await player.logged(/cannot check in/);
  }
  mock.isDown = false;
  assert.deepEqual([(await mock.result(id)).error, machine.reboots()], [null, ["now"]]);

  machine.onReboot("echo Access denied >&2; exit 3");
  assert.match(await mock.obeys("reboot"), /status 3\. Access denied$/);
  machine.onReboot("");
  const idle = mock.command("reboot");
  await until("the reboot command", () => machine.reboots().length === 3);
  await player.stop();
  set.start({ env: machine.env });
  assert.match((await mock.result(idle)).error, /the device has not/);
  assert.equal(mock.checkIns.at(-1).run.previous, "commanded");
});

test("a player whose reboot command is no program does not offer it", async (t) => {
  const { mock, start, folder } = await rig(t);
  start({ env: { PLACARD_REBOOT_COMMAND: join(folder, "missing") } });
  const { capabilities } = await mock.shows(mock.play({ scn_1: plain(BLUE) }));
  assert.ok(!capabilities.commands.includes("reboot"));
  assert.match(await mock.obeys("reboot"), /--reboot-command/);
});

test("clear_cache fetches again with no blank frame, and keeps what it cannot fetch", async (t) => {
  const { mock, start, state, middle } = await rig(t);
  const [old, current] = [RED, GREEN].map((color) => mock.blob(png(color)));
  const player = start();
  await mock.shows(mock.play({ scn_1: photo(old) }));
  await mock.shows(mock.play({ scn_2: photo(current) }));
  await until("the old program to go", () => savedProgram(state).program.contents.scn_2 && !savedProgram(state).earlier);
  const seen = new Set();
  const watch = setInterval(() => seen.add(String(middle())), 1);
  t.after(() => clearInterval(watch));

  assert.equal(await mock.obeys("clear_cache"), null);
  assert.deepEqual(mock.downloads, [old.hash, current.hash, current.hash]);
  mock.sendBlob = (bytes, response) => response.end(Buffer.alloc(bytes.length));
  assert.match(await mock.obeys("clear_cache"), /the old one stays/);
  await mock.screenshot();
  clearInterval(watch);
  assert.deepEqual([readdirSync(join(state, "blobs")), [...seen]], [[current.hash], [String(GREEN)]], player.stderr());
  assert.deepEqual(readFileSync(join(state, "blobs", current.hash)), png(GREEN));
});

for (const [name, options] of Object.entries(RENDERERS)) {
  test(`identify and toast lie over the picture, and leave it as it was (${name})`, async (t) => {
    const { mock, start, screen } = await rig(t);
    start(options);
    await mock.shows(mock.play({ scn_1: plain(BLUE) }));
    const shot = async () => PNG.sync.read((await mock.screenshot()).body);
    const bare = await shot();
    assert.equal(await mock.obeys("identify", { text: "Lobby", seconds: 600 }), null);
    const named = await shot();
    assert.deepEqual([pixel(named, 2, 2), pixel(named, 20, 20), screen.pixel(2, 2)], [AMBER, BLUE, AMBER]);
    assert.notDeepEqual(pixel(named, 320, 180), BLUE);

    // A new program brings a routine capture.
    const revision = mock.play({ scn_1: plain(BLUE) });
    const { body } = await until("a routine capture", () => mock.captures.find((it) => it.revision === revision));
    assert.equal(String(execFileSync("identify", ["-format", "%k", "-"], { input: body })), "1", "its colours");

    assert.equal(await mock.obeys("toast", { text: "閉店です مرحبا 👋", seconds: 1 }), null);
    await until("the toast to go", async () => (await shot()).data.equals(bare.data));
  });
}

test("a notice gives way to an emergency, and is refused during one", async (t) => {
  const { mock, start, screen } = await rig(t);
  start();
  await mock.shows(mock.play({ scn_1: plain(BLUE) }));
  assert.equal(await mock.obeys("toast", { text: "Fire drill at noon", seconds: 600 }), null);
  await until("the toast", () => screen.pixel(320, 334)[2] < 100);
  await mock.shows(mock.play({ scn_1: plain(BLUE) }, { above: [{ kind: "emergency", source: plain(RED) }] }));
  assert.match(await mock.obeys("identify", { text: "Lobby" }), /emergency/);
  assert.deepEqual([screen.pixel(320, 334), screen.pixel(2, 2)], [RED, RED]);
});

test("check-ins carry measurements, the progress of a download, and errors by kind", async (t) => {
  const { mock, start, state } = await rig(t);
  mock.aheadMs = 3_600_000;
  const player = start();
  await mock.shows(mock.play({ scn_1: plain(BLUE) }));
  const healthIs = (what, test) => until(what, async () => (await mock.screenshot(), test(mock.checkIns.at(-1).health)));
  await healthIs("memory", ({ memoryBytes, freeMemoryBytes }) => memoryBytes > 1e6 && freeMemoryBytes > 1e6);
  const { health, run } = mock.checkIns.at(-1);
  assert.ok(health.framesPresented > 0 && health.freeDiskBytes > 0 && Math.abs(health.clockSkewMs + 3_600_000) < 5000);
  assert.equal(run.bootId, readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim());

  const blob = mock.blob(png(GREEN));
  const send = mock.sendBlob;
  let finish;
  mock.sendBlob = (bytes, response) => {
    response.write(bytes.subarray(0, 100));
    finish = () => response.end(bytes.subarray(100));
  };
  mock.play({ scn_1: plain(BLUE) }, { above: [{ kind: "campaign", source: photo(blob), when: { startsMs: 9e12 } }] });
  await healthIs("progress", ({ download }) => download?.doneBytes === 100 && download.totalBytes === blob.bytes);
  mock.sendBlob = send;
  finish();
  await healthIs("the download to end", ({ download }) => download === null);

  const errorIs = (kind, lasts) =>
    mock.reports(kind, ({ health }) => health.recentErrors.some((it) => it.kind === kind && it.lasts === lasts));
  await until("the file to be saved", () => savedProgram(state).isComplete && existsSync(join(state, "blobs", blob.hash)));
  writeFileSync(join(state, "blobs", blob.hash), "damaged");
  mock.sendBlob = (bytes, response) => response.end(Buffer.alloc(bytes.length));
  mock.play({ scn_2: photo(blob) });
  await errorIs("damaged_file", true);
  mock.sendBlob = send;
  await errorIs("damaged_file", false);
  mock.play({ scn_3: photo(mock.blob(Buffer.from("no picture"))) });
  await errorIs("playback", true);
  mock.isDown = true;
  mock.play({ scn_1: plain(BLUE) });
  await player.logged(/cannot check in/);
  mock.isDown = false;
  await errorIs("network", false);
});
