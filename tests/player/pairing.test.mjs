// A player that belongs to no display.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { until } from "../support/wait.mjs";
import { rig } from "./rig.mjs";
import { RED, plain } from "./scenes.mjs";

/** What a scanner reads from the screen, or nothing. */
function scan({ screen, folder }) {
  const path = join(folder, "screen.png");
  writeFileSync(path, PNG.sync.write(screen.grab(), { deflateLevel: 0, filterType: 0 }));
  try {
    return execFileSync("zbarimg", ["--quiet", "--raw", "--nodbus", path], { encoding: "utf8" }).trim();
  } catch (error) {
    if (error.status !== 4) throw error;
  }
}

const showsCode = (set, code) => until(`a QR code for ${code}`, () => scan(set) === `${set.mock.url}/pair/${code}`);

test("the code is printed, can be scanned, renews, and gives way to the program", async (t) => {
  const set = await rig(t, { width: 1280, height: 720 });
  const player = set.start({ args: ["--name", "Lobby"] });
  await showsCode(set, "K7MQ2X");
  set.mock.unpair("B4RT9W");
  await showsCode(set, "B4RT9W");
  assert.equal(player.stdout(), "Pairing code: K7MQ2X\nPairing code: B4RT9W\n");
  const { name, kind, showing, capabilities } = set.mock.checkIns.at(-1);
  assert.deepEqual([name, kind, showing], ["Lobby", "native", null]);
  assert.equal(capabilities.commands.join(" "), "screenshot refresh restart clear_cache identify toast screen_on screen_off");
  assert.ok(capabilities.widgets.includes("text"));
  assert.deepEqual(set.mock.captures, []);
  set.mock.play({ scn_1: plain(RED) });
  await set.turns(RED);
});

test("a turned screen shows a code that can be scanned, but only while its server answers", async (t) => {
  const set = await rig(t, { width: 1024, height: 768 });
  set.start({ args: ["--rotate", "90"] });
  await showsCode(set, "K7MQ2X");
  set.mock.isDown = true;
  set.mock.unpair("K7MQ2X");
  await until("the code to go", () => scan(set) === undefined);
  set.mock.isDown = false;
  await showsCode(set, "K7MQ2X");
});

test("a player keeps one private secret, and forgets its program when its display is deleted", async (t) => {
  const { mock, start, state } = await rig(t);
  const revision = mock.play({ scn_1: plain(RED) });
  const first = start();
  await mock.shows(revision);
  await until("the program to be saved", () => existsSync(join(state, "program.json")));

  const rival = start();
  assert.equal(await rival.exited, 1);
  assert.match(rival.stderr(), /another player is using it/);

  await first.stop("SIGKILL");
  mock.unpair("ZZ3344");
  assert.equal(await start().pairingCode(), "ZZ3344");
  await until("the program to be forgotten", () => !existsSync(join(state, "program.json")));
  assert.match([...mock.credentials].join(), /^Bearer [0-9a-f]{64}$/);
  assert.equal(statSync(join(state, "secret")).mode & 0o777, 0o600);
});
