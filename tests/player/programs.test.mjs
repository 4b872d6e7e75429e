// Programs, commands and faults, between a player and its server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PNG } from "pngjs";
import { until } from "../support/wait.mjs";
import { rig } from "./rig.mjs";
import { BLUE, GREEN, INTER, RED, YELLOW, box, document, photo, pixel, plain, png, scene, widget } from "./scenes.mjs";

const layer = ([x, y, w, h], content) => ({ rect: { x, y, w, h }, radius: 0, opacity: 1, rotation: 0, content });
const composed = (layers) => ({ composed: { size: { width: 160, height: 180 }, background: "#0000ff", layers } });

test("layers composed by the server are fitted to the screen", async (t) => {
  const { mock, start } = await rig(t);
  const layers = [
    layer([0, 0, 80, 90], { bitmap: mock.blob(png(RED, 80, 90)) }),
    layer([80, 90, 500, 90], { solid: "yellow" }),
  ];
  mock.play({ scn_1: composed(layers) });
  start();
  const picture = PNG.sync.read((await mock.screenshot()).body);
  const found = [
    [159, 0],
    [160, 0],
    [319, 179],
    [320, 179],
    [479, 359],
    [480, 359],
  ].map(([x, y]) => pixel(picture, x, y));
  assert.deepEqual(found, [BLUE, RED, RED, BLUE, YELLOW, BLUE]);
});

test("text is drawn only with the fonts that the server sends", async (t) => {
  const { mock, start } = await rig(t);
  const text = widget("text", [0, 0, 640, 360], { content: "Hello", color: "black" });
  const words = document([box([0, 0, 640, 360], YELLOW), text]);
  const hasInk = async () => PNG.sync.read((await mock.screenshot()).body).data.includes(Buffer.from([0, 0, 0, 255]));
  mock.play({ scn_1: scene(words, { fonts: [mock.blob(INTER)] }) });
  start();
  assert.ok(await hasInk());
  mock.play({ scn_2: scene(words) });
  assert.ok(!(await hasInk()));
});

test("a loop goes by the server's clock", async (t) => {
  const { mock, start, turns } = await rig(t);
  const hour = 3_600_000;
  mock.aheadMs = 1.5 * hour;
  mock.play({ scn_1: plain(RED), scn_2: plain(BLUE), scn_3: plain(GREEN) }, { anchorMs: Date.now(), durationMs: hour });
  start();
  await turns(BLUE);
  mock.play({ scn_1: plain(RED), scn_3: plain(GREEN) }, { durationMs: 400 });
  for (const color of [RED, GREEN, RED]) await turns(color);
});

test("a bad item is reported, and the last good picture stays", async (t) => {
  const { mock, start, middle } = await rig(t);
  const good = mock.play({ scn_good: plain(RED) });
  start();
  await mock.shows(good);
  const bad = [
    [composed([layer([0, 0, 9, 9], { bitmap: mock.blob(Buffer.from("no picture")) })]), /scn_bad.*not a JPEG/],
    [scene(document([widget("hologram", [0, 0, 9, 9], {})])), /scn_bad.*cannot read it/],
    [photo({ hash: "0".repeat(64), bytes: 5 }), /cannot be fetched.*404/],
  ];
  for (const [source, fault] of bad) {
    mock.play({ scn_bad: source });
    const { showing } = await mock.reports(String(fault), ({ faults }) => fault.test(faults));
    assert.deepEqual([showing.revision, middle()], [good, RED]);
  }
  await mock.shows(mock.play({ scn_good: plain(BLUE) }, { version: 2 }));
  await mock.reports("no fault", ({ faults }) => faults.length === 0);
});

test("each new program is followed by a small JPEG", async (t) => {
  const { mock, start } = await rig(t, { width: 1280, height: 720 });
  start();
  for (const [id, color] of Object.entries({ scn_1: RED, scn_2: BLUE })) {
    const revision = mock.play({ [id]: plain(color) });
    const { type, body, contentId, commandId } = await until("a capture", () =>
      mock.captures.find((c) => c.revision === revision),
    );
    assert.deepEqual([type, contentId, commandId], ["image/jpeg", id, undefined]);
    const header = body.indexOf(Buffer.from([0xff, 0xc0]));
    assert.deepEqual([body.readUInt16BE(header + 7), body.readUInt16BE(header + 5)], [640, 360]);
  }
  assert.equal(mock.captures.length, 2);
});

test("commands run once however often they come, and an unknown one fails", async (t) => {
  const { mock, start, middle } = await rig(t);
  const revision = mock.play({ scn_1: plain(RED) });
  const player = start();
  await mock.shows(revision);

  const { commandId } = await mock.screenshot();
  await mock.result(commandId);
  mock.command("screenshot", { id: commandId });
  assert.match((await mock.result(mock.command("levitate"))).error, /does not know/);
  await mock.screenshot();
  assert.equal(mock.captures.filter((capture) => capture.commandId === commandId).length, 1);

  const [frames, checkIns] = [player.frames(), mock.checkIns.length];
  assert.equal((await mock.result(mock.command("refresh"))).error, null);
  assert.ok(mock.checkIns.slice(checkIns).some((checkIn) => checkIn.revision === null));
  await until("a redraw", () => player.frames() > frames);
  assert.deepEqual(middle(), RED);
});
