// Playlists in the zones of a scene, and one picture over a wall of browsers.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAlike, becomesAlike, decodePng, isNear, pixelOf } from '../support/pictures.mjs';
import { until } from '../support/wait.mjs';
import { BLUE, GREEN, HOUR_MS, RED, SCREEN, YELLOW, cutOff, grab, moves, onLan, plain, rig, shows, turns, widget } from './rig.mjs';

const site = rig();
const AREA = [160, 90, 320, 180];
const ZONE = { width: AREA[2], height: AREA[3] };
const hourly = (contentId, rest) => ({ contentId, durationSeconds: 3600, ...rest });
const shape = (area, color) => widget('shape', area, { shape: 'rect', fill: `rgb(${color})` });

/** A red scene with a zone in its middle, one widget under that and one over it. */
function layout(playlistId) {
  return plain(RED, { widgets: [shape([140, 70, 60, 60], [255, 255, 255]), widget('playlist', AREA, { playlistId }), shape([440, 240, 80, 60], [0, 0, 0])] });
}

async function rendered(displayId, inMs = 0) {
  return decodePng(await site.call('GET', `/v1/displays/${displayId}/render?at=${new Date(Date.now() + inMs).toISOString()}`));
}

test('a zone shows what the server draws for that time: items between widgets, and a fullscreen one over all', async () => {
  const [green, blue, yellow] = await Promise.all([GREEN, BLUE, YELLOW].map(color => site.publish(plain(color))));
  const playlist = await site.playlist([hourly(green, { id: 'green' }), hourly(blue, { fullscreen: true }), hourly(yellow)]);
  const { id, connectionUrl } = await site.display(layout(playlist));
  const page = await site.open(connectionUrl, { prepare: page => page.clock.install() });
  await turns(page, GREEN);
  for (const [color, removed] of [[GREEN, []], [BLUE, ['green']]]) {
    if (removed.length > 0) await site.call('PATCH', `/v1/playlists/${playlist}`, { remove: removed });
    const expected = await rendered(id);
    assert.deepEqual([pixelOf(expected, 320, 180), pixelOf(expected, 460, 260)], [color, color === BLUE ? BLUE : [0, 0, 0]]);
    assertAlike(await site.screenshot(id), expected, `the screenshot of a zone with ${color}`);
    await becomesAlike(() => grab(page), expected, `the page with ${color} in its zone`);
  }

  await site.stored(id, page);
  await cutOff(page);
  await page.reload();
  await turns(page, BLUE);
  for (const hours of [1, 2]) {
    await page.clock.fastForward(HOUR_MS);
    await becomesAlike(() => grab(page), await rendered(id, hours * HOUR_MS), `the zone after ${hours} hours`);
  }
});

test("an item's transition stays inside its zone, and a fullscreen item's runs over the scene", async () => {
  const transitions = { in: { kind: 'slide', direction: 'left', durationMs: 8000 } };
  const [green, blue] = await Promise.all([GREEN, BLUE].map(color => site.publish(plain(color, { canvas: ZONE, transitions }))));
  for (const [fullscreen, colors] of [[false, [RED, GREEN, BLUE, RED]], [true, [RED, GREEN, BLUE]]]) {
    const playlist = await site.playlist([hourly(green, { id: 'green' }), hourly(blue, { fullscreen })]);
    const page = await site.open((await site.display(layout(playlist))).connectionUrl);
    await turns(page, GREEN);
    await site.call('PATCH', `/v1/playlists/${playlist}`, { remove: ['green'] });
    const stripes = await until('the middle of the slide', async () => {
      const picture = await grab(page);
      const row = Array.from({ length: picture.width }, (_, x) => pixelOf(picture, x, 200));
      return isNear(row[470], BLUE) && row.filter((color, x) => x === 0 || !isNear(color, row[x - 1]));
    });
    assert.deepEqual(stripes, colors);
    await page.close();
  }
});

test("videos in zones share the scene's decoders, and a fullscreen one takes them", async () => {
  const [green, blue] = await Promise.all([site.clip(GREEN), site.clip(BLUE)]);
  const playlist = await site.playlist([hourly(green, { id: 'green' }), hourly(green, { fullscreen: true })]);
  const small = [0, 270, 160, 90];
  const { id, connectionUrl } = await site.display(plain(RED, { widgets: [widget('video', small, { mediaId: blue }), widget('playlist', AREA, { playlistId: playlist })] }));
  const page = await site.open(`${onLan(connectionUrl)}?decoders=1`);
  for (const look of [() => grab(page), () => site.screenshot(id)]) await moves(look, GREEN, AREA);
  assert.ok(shows(await grab(page), 10, 350, BLUE));
  assert.equal(await page.locator('video').count(), 1);
  assert.match(await site.fault(id), /has 2 videos and this browser plays 1 at a time/);

  await site.call('PATCH', `/v1/playlists/${playlist}`, { remove: ['green'] });
  for (const look of [() => grab(page), () => site.screenshot(id)]) await moves(look, GREEN);
  await until('no fault', async () => (await site.details(id)).diagnosis.cause === 'none');
});

test('two browsers as a 2x1 wall each show their half, of a zone across the seam too', async () => {
  const canvas = { width: 2 * SCREEN.width, height: SCREEN.height };
  const halves = plain(GREEN, { canvas: { width: 400, height: 200 }, widgets: [shape([200, 0, 200, 200], BLUE)] });
  const playlistId = await site.playlist([hourly(await site.publish(halves))]);
  const document = plain(RED, { canvas, widgets: [widget('playlist', [400, 100, 400, 200], { playlistId }), shape([600, 20, 300, 40], YELLOW)] });
  const displays = [await site.display(document), await site.display(document)];
  await site.call('POST', '/v1/walls', { name: 'Wall', columns: 2, rows: 1, places: displays.map(({ id }, index) => ({ displayId: id, column: index + 1, row: 1 })) });
  const whole = await site.preview(document);
  assert.deepEqual([500, 620, 700, 900].map(x => pixelOf(whole, x, 250)), [GREEN, BLUE, BLUE, RED]);
  await Promise.all(displays.map(async ({ connectionUrl }, index) => {
    const page = await site.open(connectionUrl);
    const rows = Array.from({ length: SCREEN.height }, (_, y) => whole.data.subarray((2 * y + index) * SCREEN.width * 4, (2 * y + index + 1) * SCREEN.width * 4));
    await becomesAlike(() => grab(page), { ...SCREEN, data: Buffer.concat(rows) }, `screen ${index + 1} of the wall`);
  }));
});
