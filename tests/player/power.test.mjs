// The screen's power, seen on the X screen and on the CEC bus.

import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../support/wait.mjs";
import { fakeMachine } from "./machine.mjs";
import { rig } from "./rig.mjs";
import { BLUE, plain, RED } from "./scenes.mjs";

const [BLACK, WHITE] = [
  [0, 0, 0],
  [255, 255, 255],
];
const ASK = "808f awaits 90 for 1000 ms";
const DAY = { scn_1: plain(BLUE) };
const EMERGENCY = { kind: "emergency", source: plain(RED) };
const closed = (when) => ({ kind: "closed", source: plain(BLACK), when });

async function playing(t, options) {
  const set = await rig(t);
  const machine = fakeMachine(t, options);
  const start = () => set.start({ env: machine.env });
  const has = (offBy, panel) => set.mock.reports(`${offBy}, ${panel}`, ({ power }) => power.offBy === offBy && power.panel === panel);
  const player = start();
  await set.mock.shows(set.mock.play(DAY));
  return { ...set, machine, player, start, has };
}

test("screen_off blanks the output and the TV, lasts over a restart, and yields to an emergency", async (t) => {
  const { mock, machine, player, start, has, turns, colorsUntil } = await playing(t);
  await has(null, "on");
  assert.equal(await mock.obeys("screen_off"), null);
  await Promise.all([turns(BLACK), has("command", "standby")]);
  assert.deepEqual(machine.frames().filter((frame) => frame !== ASK), ["8004", "8f822100", "8036"]);
  assert.ok(machine.frames().includes(ASK));
  assert.match(await mock.obeys("toast", { text: "Hello" }), /switched off/);

  await player.stop("SIGKILL");
  await turns(WHITE);
  start();
  assert.deepEqual(await colorsUntil(BLACK), [WHITE, BLACK]);
  mock.play(DAY, { above: [EMERGENCY] });
  await Promise.all([turns(RED), has(null, "on")]);
  assert.match(await mock.obeys("screen_off"), /emergency/);
  mock.play(DAY);
  await Promise.all([turns(BLACK), has("command", "standby")]);
  assert.equal(await mock.obeys("screen_on"), null);
  await Promise.all([turns(BLUE), has(null, "on")]);
});

test("an emergency wakes a TV that its remote put in standby, and afterwards puts it back", async (t) => {
  const { mock, machine, has, turns } = await playing(t);
  await has(null, "on");
  machine.setTv("standby");
  mock.play(DAY, { above: [EMERGENCY] });
  await Promise.all([turns(RED), machine.tvTurns("on")]);
  machine.setTv("standby");
  await machine.tvTurns("on");
  mock.play(DAY);
  await has(null, "standby");
  assert.equal(await mock.obeys("screen_on"), null);
  await machine.tvTurns("on");
});

test("closed hours switch off, and with no server the opening switches on and ends a screen_off", async (t) => {
  const { mock, machine, has, turns } = await playing(t);
  mock.play(DAY, { above: [closed({})] });
  await Promise.all([turns(BLACK), has("opening_hours", "standby")]);
  assert.match(await mock.obeys("screen_on"), /closed/);
  assert.equal(await mock.obeys("screen_off"), null);
  await has("command", "standby");
  const sent = mock.play(DAY, { above: [closed({ endsMs: Date.now() + 4000 })] });
  await until("the new hours", () => mock.checkIns.some(({ revision }) => revision === sent));
  await mock.stop();
  await Promise.all([turns(BLUE), machine.tvTurns("on")]);
});

test("a bus that hangs holds up no command, and a TV that was silent is told once it answers", async (t) => {
  const { mock, machine, has, turns } = await playing(t, { tv: "stuck" });
  await until("the bus to hang", () => machine.frames().length > 0);
  assert.equal(await mock.obeys("screen_off"), null);
  await turns(BLACK);
  assert.deepEqual(machine.frames(), ["8004"]);
  machine.setTv("silent");
  await until("a standby that nobody hears", () => machine.frames().includes("8036"));
  machine.setTv("on");
  await has("command", "standby");
  assert.deepEqual(mock.checkIns.at(-1).health.recentErrors, []);
});

test("an adapter that is missing is reported, and found when it is plugged in", async (t) => {
  const { mock, machine, has } = await playing(t, { hasAdapter: false });
  const { health } = await mock.reports("an error", ({ health }) => health.recentErrors.length > 0);
  assert.deepEqual(health.recentErrors.map(({ kind, lasts }) => [kind, lasts]), [["device", false]]);
  assert.match(health.recentErrors[0].message, /^CEC cannot be used: .*cec0: No such file/);
  machine.plugInAdapter();
  await has(null, "on");
});
