// Playing files with no server.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { rig } from "./rig.mjs";
import { BLUE, FADE, GREEN, RED, document, png, widget } from "./scenes.mjs";

test("a folder's scenes and pictures play in a loop, fading, and what cannot play is skipped", async (t) => {
  const { folder, start, turns, colorsUntil } = await rig(t);
  const image = widget("image", [0, 0, 640, 360], { mediaId: "pictures/blue.png" });
  mkdirSync(join(folder, "pictures"));
  writeFileSync(join(folder, "pictures/blue.png"), png(BLUE));
  writeFileSync(join(folder, "1 “rot” with no extension"), png(RED));
  writeFileSync(join(folder, "2.json"), JSON.stringify(document([image], { transitions: FADE })));
  writeFileSync(join(folder, "3 cut off.png"), png(GREEN).subarray(0, 200));
  const player = start({ server: undefined, args: [folder, "--seconds", "1.2"] });
  await turns(RED);
  const colors = [...(await colorsUntil(BLUE)), ...(await colorsUntil(RED))];
  assert.ok(colors.some(([red, , blue]) => red > 0 && blue > 0));
  assert.deepEqual(
    colors.filter(([red, green, blue]) => green > 0 || red + blue < 253),
    [],
  );
  assert.match(player.stderr(), /skipped: .*3 cut off.png/);
});

test("with nothing to play, the player says why and ends", async (t) => {
  const { folder, start } = await rig(t);
  const refusal = async (options) => {
    const player = start({ server: undefined, ...options });
    assert.equal(await player.exited, 1);
    return player.stderr();
  };
  assert.match(await refusal({}), /--server URL, or a file or folder/);
  assert.match(await refusal({ args: [folder] }), /holds no scene, picture, video or PDF/);
  assert.match(await refusal({ args: [join(folder, "absent.png")] }), /cannot read .*absent.png/);
  const path = join(folder, "scene.json");
  writeFileSync(path, JSON.stringify(document([widget("txet", [0, 0, 9, 9], {})])));
  assert.match(await refusal({ args: [path] }), /not a valid scene:\n.*\/widgets\/0.*text/);
  writeFileSync(path, JSON.stringify(document([])));
  assert.match(await refusal({ args: [path], display: undefined }), /no screen to draw on/);
});
