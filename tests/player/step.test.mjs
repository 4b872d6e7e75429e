// Screens that share one picture: in step with each other, in zones, and on a video wall.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { VIDEO_TOLERANCE, frameNumber, upload, videoFile } from "../support/media.mjs";
import { areAlike, becomesAlike, decodePng, isNear } from "../support/pictures.mjs";
import { until } from "../support/wait.mjs";
import { wrongClock } from "./rig.mjs";
import { BLUE, FADE, GREEN, RED, YELLOW, box, document, widget } from "./scenes.mjs";
import { site } from "./site.mjs";

const HOLD_MS = 25_000;
const CHANGES = 11;
const ZONE = [200, 40, 400, 224];
const label = (content, frame) => widget("text", frame, { content, fontSize: 44, color: "white" });
const framed = (playlistId) =>
  document([
    box([0, 0, 640, 360], [20, 30, 60]),
    label("Today", [0, 0, 200, 360]),
    widget("playlist", ZONE, { playlistId, cornerRadius: 16 }),
  ]);
const rendered = async (server, { id }) => decodePng(await server.call("GET", `/v1/displays/${id}/render?format=png`));

test("the server answers at once when a screen asks for the time", async (t) => {
  const { server } = await site(t);
  const headers = { authorization: `Bearer ${"ab".repeat(32)}`, "content-type": "application/json" };
  async function checkIn(report) {
    const body = JSON.stringify({ protocol: 1, ...report });
    return (await fetch(`${server.url}/v1/player/check-in`, { method: "POST", headers, body })).json();
  }
  const { revision } = await checkIn({});
  const answer = await checkIn({ revision, prompt: true });
  assert.deepEqual([answer.revision, answer.heldMs < HOLD_MS], [revision, true]);
});

test("two players, one started late and with its clock an hour wrong, change items within 40 ms", async (t) => {
  const { plain, playlist, display } = await site(t, { width: 320, height: 180 });
  const colors = [RED, GREEN, BLUE, YELLOW];
  const contentId = await playlist(await Promise.all(colors.map(plain)), 0.5);
  const first = await display({ contentId });
  await first.turns(GREEN);
  const late = await display({ contentId }, { env: wrongClock("-1h") });
  await late.turns(BLUE);
  assert.ok(Math.abs(late.savedTime().skewMs - 3_600_000) < 2000);

  const changes = [first, late].map(({ corner }) => [{ color: `${corner()}` }]);
  while (changes.some((seen) => seen.length < CHANGES + 2)) {
    await sleep(1);
    [first, late].forEach(({ corner }, index) => {
      const color = `${corner()}`;
      if (color !== changes[index].at(-1).color) changes[index].push({ color, atMs: performance.now() });
    });
  }
  const gap = ({ color, atMs }) =>
    Math.min(...changes[1].slice(1).map((other) => (other.color === color ? Math.abs(other.atMs - atMs) : Infinity)));
  const gaps = changes[0].slice(2, CHANGES + 2).map(gap);
  gaps.sort((a, b) => a - b);
  t.diagnostic(`the gaps were ${gaps.map((ms) => ms.toFixed(0)).join(", ")} ms`);
  assert.ok(gaps[CHANGES >> 1] <= 40, `${gaps}`);
});

test("a zone looks as render_display draws it, draws nothing while still, and plays videos and fullscreen items", async (t) => {
  const { server, publish, plain, playlist, display } = await site(t);
  const slide = (color, words) =>
    publish(document([box([0, 0, 640, 360], color), label(words, [0, 0, 640, 200])], { transitions: FADE }));
  const [soup, sale] = await Promise.all([slide(RED, "Soup"), slide(GREEN, "Sale")]);
  const playlistId = await playlist([soup], 60);
  const contentId = await publish(framed(playlistId));
  const own = await display({ contentId });
  const { screen, player } = own;
  const middle = () => screen.pixel(260, 240);
  await until("the zone's item", () => isNear(middle(), RED));
  await becomesAlike(screen.grab, await rendered(server, own), "a scene with a zone");
  await own.saves(contentId);
  // The last frames of a fade look like its end. A screenshot is taken only once all is at rest.
  await server.call("POST", `/v1/displays/${own.id}/screenshot`, {});
  const frames = player.frames();
  await sleep(1000);
  assert.equal(player.frames(), frames);

  const film = await upload(server, "film.mp4", videoFile(BLUE, 2));
  const [{ id: itemId }] = (await server.call("GET", `/v1/playlists/${playlistId}`)).items;
  const append = [
    { contentId: film, fit: "fill" },
    { contentId: sale, durationSeconds: 2, fullscreen: true },
    { contentId: await plain(YELLOW), durationSeconds: 1 },
  ];
  await server.call("PATCH", `/v1/playlists/${playlistId}`, { append, patch: [{ itemId, durationSeconds: 1.5 }] });
  const [numbers, seen] = [new Set(), new Set()];
  const watch = (what, isDone) => until(what, () => seen.add(`${middle()}`) && isDone(), { everyMs: 2 });
  const showsFilm = () => isNear(middle(), BLUE, VIDEO_TOLERANCE) && isNear(own.corner(), [20, 30, 60]);
  await watch("the video to move", () => showsFilm() && numbers.add(frameNumber(screen.grab(), ZONE)).size > 5);
  await watch("the fullscreen item", () => isNear(own.corner(), GREEN));
  await watch("the scene to return", () => isNear(middle(), YELLOW) && isNear(own.corner(), [20, 30, 60]));
  await watch("a fade in the zone", () => isNear(middle(), [255, 128, 0], 100) && isNear(own.corner(), [20, 30, 60]));
  assert.ok(!seen.has("20,30,60"), "the zone was blank");
});

test("each screen of a wall shows its part, as render_display draws it", async (t) => {
  const { server, post, publish, playlist, display } = await site(t);
  const round = widget("shape", [120, 20, 400, 320], { shape: "ellipse", fill: `rgb(${RED})` });
  const slide = await publish(document([box([0, 0, 640, 360], BLUE), round, label("Across", [0, 0, 640, 360])]));
  const zone = widget("playlist", [400, 40, 500, 280], { playlistId: await playlist([slide], 60) });
  const widgets = [box([0, 0, 1280, 360], [20, 30, 60]), label("Left", [0, 0, 400, 360]), zone];
  const contentId = await publish(document([...widgets, label("Right", [900, 0, 380, 360])], { width: 1280 }));
  const displays = await Promise.all([display({}), display({})]);
  const places = displays.map(({ id }, index) => ({ displayId: id, column: index + 1, row: 1 }));
  const bezel = { pictureWidthMm: 1210, pictureHeightMm: 680, gapMm: 20 };
  const wall = await post("walls", { name: "Atrium", columns: 2, rows: 1, places, bezel });
  await post("programs", { target: { groupId: wall.id }, contentId });
  await Promise.all(displays.map(({ saves }) => saves(contentId)));
  const pictures = await Promise.all(displays.map((own) => rendered(server, own)));
  assert.ok(!areAlike(...pictures));
  for (const [index, { screen }] of displays.entries()) await becomesAlike(screen.grab, pictures[index], `wall ${index}`);
});
