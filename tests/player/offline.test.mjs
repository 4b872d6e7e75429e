// Schedules and takeovers on a real player whose real server has stopped, or whose line is choked.

import assert from "node:assert/strict";
import { test } from "node:test";
import { upload } from "../support/media.mjs";
import { areAlike, becomesAlike, decodePng, isNear } from "../support/pictures.mjs";
import { until } from "../support/wait.mjs";
import { wrongClock } from "./rig.mjs";
import { BLUE, GREEN, RED, YELLOW, png } from "./scenes.mjs";
import { BLACK, site } from "./site.mjs";

const HOUR_MS = 3_600_000;
const timeOfDay = (ms) => new Date(ms).toISOString().slice(11, 19);
const rule = (fromMs, toMs) => ({ from: timeOfDay(fromMs), to: timeOfDay(toMs) });

test("with the server stopped, a player ends a cast, crosses a schedule's boundary, and is back after a restart", async (t) => {
  const { server, post, plain, display } = await site(t);
  const [usual, evening, notice] = await Promise.all([RED, BLUE, GREEN].map(plain));
  const { target, player, turns, saves, reboot, corner } = await display({ contentId: usual });
  await Promise.all([turns(RED), saves(usual)]);

  const endsMs = Math.ceil(Date.now() / 1000) * 1000 + 7000;
  const boundaryMs = endsMs + 3000;
  const entries = [{ contentId: evening, rule: rule(boundaryMs, boundaryMs + HOUR_MS) }];
  await post("programs", { target, contentId: (await post("schedules", { name: "Day", entries })).id });
  const cast = await post("casts", { target, contentId: notice, expiresAt: new Date(endsMs).toISOString() });
  await Promise.all([turns(GREEN), saves(cast.id)]);
  await server.stop("SIGKILL");
  assert.deepEqual(corner(), GREEN);
  const frames = player.frames();

  await turns(RED);
  assert.ok(Date.now() >= endsMs - 40);
  await turns(BLUE);
  assert.ok(Date.now() >= boundaryMs - 40);
  t.diagnostic(`the boundary was on screen after ${Date.now() - boundaryMs} ms`);
  assert.ok(player.frames() - frames <= 2);
  await reboot();
  await turns(BLUE);
});

test("an emergency starts and ends in the middle of a stalled download, and both outlast a power cut", async (t) => {
  const { server, post, plain, playlist, display } = await site(t);
  const pictures = await Promise.all([BLUE, GREEN, YELLOW, BLACK].map((color) => upload(server, "a.png", png(color))));
  const contentId = await plain(RED);
  const { target, screen, line, turns, saves, reboot, corner } = await display({ contentId }, { stalls: () => false });
  await Promise.all([turns(RED), saves(contentId)]);
  line.stalls = () => true;
  await post("programs", { target, contentId: await playlist(pictures, 60) });
  await until("every download to stall", () => line.stalled >= 3);
  assert.deepEqual(corner(), RED);

  // The template's content cannot arrive either, so its text shows.
  const color = [90, 0, 140];
  const fields = { name: "Gas leak", body: "Leave now.", color: `rgb(${color})`, contentId: pictures[3] };
  const template = await post("emergency-templates", fields);
  const showsText = () => until("the emergency", () => isNear(screen.pixel(8, 180), color, 40), { everyMs: 5 });
  let askedMs = Date.now();
  const emergency = await post("emergencies", { templateId: template.id });
  await showsText();
  t.diagnostic(`the emergency was on screen after ${Date.now() - askedMs} ms`);
  await until("the server to know", async () => (await server.call("GET", `/v1/takeovers/${emergency.id}`)).showing.count);
  await saves(emergency.id, { isComplete: false });
  const [card, bottom] = [screen.row(180), screen.row(353)];

  await server.stop("SIGKILL");
  await until("the time of the last confirmation", () => !areAlike(screen.row(353), bottom));
  const band = screen.row(353);
  await reboot();
  await until("the same picture", () => areAlike(screen.row(180), card) && areAlike(screen.row(353), band));
  await server.start();
  await until("the confirmed emergency", () => areAlike(screen.row(353), bottom));

  askedMs = Date.now();
  await post(`takeovers/${emergency.id}/end`);
  await turns(RED);
  t.diagnostic(`it was gone after ${Date.now() - askedMs} ms`);
  await saves(emergency.id, { has: false, isComplete: false });
  await server.stop("SIGKILL");
  await reboot();
  await turns(RED);

  line.stalls = () => false;
  await server.start();
  await turns(BLUE);
});

test("an emergency's files do not wait behind other downloads", async (t) => {
  const { server, post, plain, playlist, display } = await site(t);
  const large = await Promise.all([BLUE, GREEN, BLACK].map((color) => upload(server, "a.png", png(color, 320, 180))));
  const small = await upload(server, "map.png", png(YELLOW, 16, 9));
  const contentId = await plain(RED);
  const { target, line, turns, saves } = await display({ contentId }, { stalls: () => false });
  await saves(contentId);
  line.stalls = () => line.stalled < 3;
  await post("programs", { target, contentId: await playlist(large, 60) });
  await until("every download to stall", () => line.stalled === 3);
  const mapBytes = (await server.call("GET", `/v1/media/${small}`)).bytes;
  line.stalls = (bytes) => bytes > mapBytes;
  const template = await post("emergency-templates", { name: "Evacuate", contentId: small });
  await post("emergencies", { templateId: template.id });
  await turns(YELLOW);
});

test("an emergency's text is legible before any font has arrived", async (t) => {
  const { server, post, display } = await site(t);
  const { id, screen } = await display({}, { stalls: () => true });
  await until("the screen's size", async () => (await server.call("GET", `/v1/displays/${id}`)).status === "online");
  const { templates } = await server.call("GET", "/v1/takeovers");
  await post("emergencies", { templateId: templates[0].id });
  const card = decodePng(await server.call("GET", `/v1/displays/${id}/render?format=png&width=640`));
  await becomesAlike(screen.grab, card, "an emergency with no fonts");
});

test("switched on with its clock months behind, a player goes on from its saved time until the server answers", async (t) => {
  const { server, post, plain, display } = await site(t);
  const [usual, past] = await Promise.all([RED, BLUE].map(plain));
  const { id, target, turns, saves, reboot, savedTime } = await display({ contentId: usual });
  const lastWeek = new Date(Date.now() - 7 * 24 * HOUR_MS).toISOString().slice(0, 10);
  await post("campaigns", { name: "Over", contentId: past, rule: { endDate: lastWeek }, audience: { all: true } });
  await Promise.all([turns(RED), saves(usual)]);
  await post("displays/suspend", { target });
  await turns(BLACK);
  await post("displays/resume", { target });
  await turns(RED);

  const openingHours = [rule(Date.now() + 2 * HOUR_MS, Date.now() + 3 * HOUR_MS)];
  const shop = await post("locations", { name: "Shop", openingHours });
  await server.call("PATCH", `/v1/displays/${id}`, { locationId: shop.id });
  await Promise.all([turns(BLACK), saves(shop.id)]);
  await server.stop();

  await reboot(wrongClock("-120d"));
  await turns(RED);
  await server.start();
  await turns(BLACK);
  await until("the server's time to be saved", () => savedTime().skewMs > 119 * 24 * HOUR_MS);
  await server.stop();
  await reboot(wrongClock("-120d"));
  await turns(BLACK);
});
