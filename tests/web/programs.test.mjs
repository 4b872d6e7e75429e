// A web display follows its timeline, with or without its server. Tests move the page's clock on in place of waiting.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { documentFile, isVideo, pictureFile, soundFile, upload } from '../support/media.mjs';
import { until } from '../support/wait.mjs';
import { BLACK, BLUE, GREEN, HOUR_MS, RED, YELLOW, cutOff, grab, moves, plain, rig, ruleIn, shows, storage, turns, widget } from './rig.mjs';

const site = rig();
const scenes = colors => Promise.all(colors.map(color => site.publish(plain(color))));
const cast = (displayId, contentId, lastsMs) =>
  site.call('POST', '/v1/casts', { target: { displayId }, contentId, expiresAt: new Date(Date.now() + lastsMs).toISOString() });

/** Leaves a page, and opens it again when the device's clock says another time. */
async function restartAt(page, timeMs) {
  const url = page.url();
  await page.goto('about:blank');
  await page.clock.setSystemTime(timeMs);
  await page.goto(url);
}

test('with the server stopped it ends a cast, changes at schedule boundaries and closes, also across reloads', async () => {
  const [red, green, blue] = await scenes([RED, GREEN, BLUE]);
  const { id: locationId } = await site.call('POST', '/v1/locations', { name: 'Shop', timeZone: 'UTC', openingHours: [ruleIn(-HOUR_MS, 7 * HOUR_MS)] });
  const { id, connectionUrl } = await site.show(red, { locationId });
  const tone = await upload(site.server, 'tone.mp3', soundFile(2));
  await site.assign(id, await site.playlist([{ contentId: green }], { soundId: tone }), ruleIn(3 * HOUR_MS, 5 * HOUR_MS));
  await cast(id, blue, HOUR_MS);
  // The device's own clock is four hours fast, where it would be the schedule's turn.
  const page = await site.open(connectionUrl, { prepare: page => page.clock.install({ time: Date.now() + 4 * HOUR_MS }) });
  await site.stored(id, page);

  await site.withoutServer(page, async () => {
    await page.reload();
    await turns(page, BLUE);
    for (const [color, sounds] of [[RED, 0], [GREEN, 1], [RED, 0], [BLACK, 0]]) {
      await page.clock.fastForward(2 * HOUR_MS);
      await turns(page, color);
      await until(`${sounds} sounds`, async () => (await page.locator('audio').count()) === sounds);
    }
    await page.clock.fastForward(13 * 24 * HOUR_MS + 20 * HOUR_MS);
    await turns(page, GREEN);
    // A power cut has set the device's clock back by months, to before the cast ended.
    await restartAt(page, Date.now() - 2000 * HOUR_MS);
    await turns(page, GREEN);
  });
  await page.reload();
  await turns(page, BLUE);
});

test('content that is alone on a display counts from its anchor, and not from when the page was opened', async () => {
  const mediaId = await upload(site.server, 'pages.pdf', documentFile([GREEN, BLUE, YELLOW]));
  const { id, connectionUrl } = await site.display(plain(RED, { widgets: [widget('document', [0, 0, 640, 360], { mediaId, secondsPerPage: 600 })] }));
  const page = await site.open(connectionUrl, { prepare: page => page.clock.install() });
  await site.stored(id, page);
  await cutOff(page);
  await restartAt(page, Date.now() + 900_000);
  await turns(page, BLUE);
});

test('what follows a boundary is decoded before it', async () => {
  const [red, green] = await scenes([RED, GREEN]);
  const { id, connectionUrl } = await site.show(red);
  await cast(id, green, HOUR_MS);
  const countImages = () => {
    const create = URL.createObjectURL;
    URL.createObjectURL = file => (window.images = (window.images ?? 0) + 1) && create(file);
  };
  const page = await site.open(connectionUrl, { prepare: page => page.addInitScript(countImages) });
  await turns(page, GREEN);
  await until('a second picture', () => page.evaluate(() => window.images === 2));
  assert.equal(await page.locator('img').count(), 1);
});

test('a removal applies and is stored at once, while an addition waits for its own file only', async () => {
  const [red, green, blue] = await scenes([RED, GREEN, BLUE]);
  const item = (id, contentId) => ({ id, contentId, durationSeconds: 3600 });
  const playlist = await site.playlist([item('red', red), item('green', green)]);
  const [{ id, connectionUrl }, proxy] = await Promise.all([site.show(playlist), site.proxy()]);
  const page = await site.open(proxy.via(connectionUrl));
  await turns(page, RED);
  await site.stored(id, page);

  proxy.stalls = isVideo;
  await site.call('PATCH', `/v1/playlists/${playlist}`, { remove: ['red'], append: [item('video', await site.clip(YELLOW))], order: ['video'] });
  await turns(page, GREEN);
  await until('the download to stall', () => proxy.stalled);
  await page.reload();
  await turns(page, GREEN);
  assert.ok(!(red in (await storage(page)).saved.program.contents));

  const { id: takeoverId } = await cast(id, await upload(site.server, 'blue.png', pictureFile(BLUE)), HOUR_MS);
  await turns(page, BLUE);
  await site.call('POST', `/v1/takeovers/${takeoverId}/end`, {});
  await site.call('PATCH', `/v1/playlists/${playlist}`, { remove: ['green'], append: [item('blue', blue)] });
  await until('the blue scene', async () => (await site.details(id)).playing.contentId === blue);
  await site.call('PATCH', `/v1/playlists/${playlist}`, { remove: ['blue'] });
  await turns(page, BLACK);
  proxy.flow();
  await moves(() => grab(page), YELLOW);
});

test('a cast that ends does not stay for want of a successor', async () => {
  const [{ id, connectionUrl }, proxy] = await Promise.all([site.show(await site.clip(YELLOW)), site.proxy()]);
  const { id: takeoverId } = await cast(id, await site.publish(plain(BLUE)), HOUR_MS);
  proxy.stalls = isVideo;
  const page = await site.open(proxy.via(connectionUrl));
  await turns(page, BLUE);
  await site.call('POST', `/v1/takeovers/${takeoverId}/end`, {});
  await turns(page, BLACK);
  proxy.flow();
  await moves(() => grab(page), YELLOW);
});

test('an item that cannot be decoded keeps its slot, which the one before it fills', async () => {
  const pictures = await Promise.all([RED, GREEN, BLUE].map(color => upload(site.server, 'picture.png', pictureFile(color))));
  const { id, connectionUrl } = await site.show(await site.playlist(pictures.map(contentId => ({ contentId, durationSeconds: 3600 }))));
  const page = await site.open(connectionUrl, { prepare: page => page.clock.install() });
  await site.stored(id, page);
  const { layers } = (await storage(page)).saved.program.contents[pictures[1]].source.composed;
  await page.evaluate(async ({ hash, bytes }) => {
    const result = request => new Promise(resolve => (request.onsuccess = () => resolve(request.result)));
    await result((await result(indexedDB.open('placard'))).transaction('blobs', 'readwrite').objectStore('blobs').put(new Blob([new Uint8Array(bytes)]), hash));
  }, layers[0].content.bitmap);

  await cutOff(page);
  await restartAt(page, Date.now() + 1.5 * HOUR_MS);
  await turns(page, RED);
  await page.clock.fastForward(0.4 * HOUR_MS);
  assert.ok(shows(await grab(page), 320, 180, RED));
  await page.clock.fastForward(0.2 * HOUR_MS);
  await turns(page, BLUE);
});

test('files come as they are needed: what is due, the emergency cards, the rest of the loop, and then later spans', async () => {
  const colors = [[10, 10, 90], [10, 90, 10], [90, 10, 10], [90, 90, 10]];
  const [later, second, due, sooner] = await Promise.all(colors.map(color => upload(site.server, 'picture.png', pictureFile(color))));
  const playlist = await site.playlist([due, second].map(contentId => ({ contentId, durationSeconds: 3600 })));
  const [{ id, connectionUrl }, proxy] = await Promise.all([site.show(playlist), site.proxy()]);
  await site.assign(id, later, ruleIn(5 * HOUR_MS, 6 * HOUR_MS));
  await site.assign(id, sooner, ruleIn(3 * HOUR_MS, 4 * HOUR_MS));
  const page = await site.open(proxy.via(connectionUrl));
  await site.stored(id, page);
  const { contents, reserves } = (await storage(page)).saved.program;
  const owners = proxy.fetched.map(hash => Object.keys(contents).find(name => JSON.stringify(contents[name]).includes(hash)));
  assert.equal(reserves.length, 3);
  assert.deepEqual([...new Set(owners)], [due, ...reserves, second, sooner, later]);
  assert.equal(new Set(proxy.fetched).size, proxy.fetched.length);
});

test('a display whose items are short still hears the time from its server', async () => {
  const items = (await scenes([RED, GREEN])).map(contentId => ({ contentId, durationSeconds: 1 }));
  const { id, connectionUrl } = await site.show(await site.playlist(items));
  const page = await site.open(connectionUrl, { prepare: page => page.clock.install() });
  await site.stored(id, page);
  const answer = page.waitForResponse('**/check-in', { timeout: 60_000 });
  await page.clock.fastForward(61_000);
  assert.equal((await (await answer).json()).program, undefined);
});
