// Each fault is staged on a real player, and must get its diagnosis, its outage's cause and its alert. A healthy player
// beside them gets none.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { upload } from "../support/media.mjs";
import { until } from "../support/wait.mjs";
import { fakeMachine } from "./machine.mjs";
import { BLUE, GREEN, RED, YELLOW, png } from "./scenes.mjs";
import { WHITE, site } from "./site.mjs";

const PATIENT = { timeoutMs: 180_000, everyMs: 300 };

async function shop(t) {
  const set = await site(t, { width: 320, height: 180 }, ["--alert-after-seconds", "2"]);
  const get = (path) => set.server.call("GET", `/v1/${path}`);
  const blue = await set.plain(BLUE);
  async function screen(name, options) {
    const own = await set.display({ name, contentId: blue }, options);
    const alerts = async (filter = "") => (await get(`alerts?displayId=${own.id}${filter}`)).items.map(({ kind }) => kind).sort();
    const diagnosed = (cause) =>
      until(`${name} to be diagnosed`, async () => {
        const { diagnosis } = await get(`displays/${own.id}`);
        assert.equal(diagnosis.cause, cause, JSON.stringify(diagnosis));
        return diagnosis;
      }, PATIENT);
    const alerted = (kinds) => until(`${name}'s alerts`, async () => (assert.deepEqual(await alerts("&status=open"), kinds), true), PATIENT);
    await Promise.all([own.turns(BLUE), diagnosed("none")]);
    return Object.assign(own, {
      alerts,
      diagnosed,
      alerted,
      recovers: () => Promise.all([diagnosed("none"), alerted([])]),
      outages: async () => (await get(`outages?displayId=${own.id}`)).items,
      show: (contentId) => set.post("programs", { target: own.target, contentId }),
    });
  }
  return { ...set, screen };
}

async function assertOneOutage(own, cause) {
  const [outage, ...others] = await until("the outage to end", async () => {
    const outages = await own.outages();
    return outages[0].endedAt && outages;
  }, PATIENT);
  assert.deepEqual([outage.cause, others], [cause, []], JSON.stringify(outage));
  assert.ok(outage.evidence.length > 0);
}

async function assertHealthy(own) {
  assert.deepEqual([await own.alerts(), await own.outages()], [[], []]);
  assert.equal((await own.diagnosed("none")).isGuess, true);
}

test("a killed player, a cut line and a power cut each get their own cause", async (t) => {
  const { screen } = await shop(t);
  const machine = fakeMachine(t, { tv: "on" });
  const [healthy, killed] = [await screen("Healthy"), await screen("Killed")];
  const [cutOff, unpowered] = [await screen("Cut off", { stalls: () => false }), await screen("Unpowered", { env: machine.env })];

  cutOff.line.cut();
  await Promise.all([killed, unpowered].map((own) => own.player.stop("SIGKILL")));
  await Promise.all([killed, cutOff, unpowered].flatMap((own) => [own.diagnosed("offline"), own.alerted(["offline"])]));
  assert.equal((await killed.outages())[0].cause, "player_crashed");
  assert.deepEqual([killed.corner(), cutOff.corner()], [WHITE, BLUE]);

  cutOff.line.cut(false);
  machine.boot();
  await Promise.all([killed.reboot(), unpowered.reboot(machine.env)]);
  for (const [own, cause] of [[killed, "player_crashed"], [cutOff, "network_lost"], [unpowered, "power_cut"]]) {
    await own.recovers();
    await assertOneOutage(own, cause);
  }
  await assertHealthy(healthy);
});

test("a full disk, a damaged file and a wrong picture are each named, and pass when they are mended", async (t) => {
  const { server, screen, plain } = await shop(t);
  const machine = fakeMachine(t, { tv: "on" });
  const [healthy, full] = [await screen("Healthy"), await screen("Full", { env: machine.env })];
  const [damaged, wrong] = [await screen("Damaged"), await screen("Wrong", { stalls: () => false })];
  const [yellow, green] = [await upload(server, "Yellow.png", png(YELLOW)), png(GREEN, 65)];

  machine.fillDisk();
  await full.show(yellow);
  await healthy.show(yellow);

  const blobs = join(server.data, "blobs/sha256");
  const stored = () => readdirSync(blobs, { recursive: true }).filter((name) => name.length > 2).map((name) => join(blobs, name));
  const [before, greenId] = [stored(), await upload(server, "Green.png", green)];
  const files = stored().filter((path) => !before.includes(path)).map((path) => [path, readFileSync(path)]);
  for (const [path, file] of files) writeFileSync(path, Buffer.from(file).fill(7, file.length >> 1));
  await damaged.show(greenId);

  wrong.line.forge = (answer) => answer.replaceAll("#ff0000", "#00ff00");
  await wrong.show(await plain(RED));
  await wrong.turns(GREEN);

  await Promise.all([
    full.diagnosed("disk_full"),
    full.alerted(["low_storage", "not_playing"]),
    damaged.diagnosed("damaged_file"),
    damaged.alerted(["not_playing"]),
    wrong.diagnosed("wrong_picture"),
    wrong.alerted(["wrong_picture"]),
  ]);
  assert.deepEqual([full.corner(), damaged.corner(), healthy.corner()], [BLUE, BLUE, YELLOW]);

  machine.freeDisk();
  for (const [path, file] of files) writeFileSync(path, file);
  wrong.line.forge = null;
  await wrong.show(yellow);
  await Promise.all([full, damaged, wrong].map((own) => own.recovers()));
  await Promise.all([full.turns(YELLOW), damaged.turns(GREEN), wrong.turns(YELLOW)]);
  for (const own of [full, damaged, wrong]) assert.deepEqual(await own.outages(), []);
  await assertHealthy(healthy);
});

test("a stopped server takes the blame, and raises no alert for the displays that waited for it", async (t) => {
  const { server, screen } = await shop(t);
  const own = await screen("Waiting");
  await server.stop("SIGKILL");
  // A gap of less than 15 s is no outage.
  await sleep(17_000);
  assert.deepEqual(own.corner(), BLUE);
  await server.start();
  await own.diagnosed("none");
  await assertOneOutage(own, "server_down");
  assert.deepEqual(await own.alerts(), []);
});
