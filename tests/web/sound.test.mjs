// Sound in a web display. Playwright's reading of a page counts as a touch, so an untouched one is asked through its server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { frameNumber, pictureFile, soundFile, upload } from '../support/media.mjs';
import { until } from '../support/wait.mjs';
import { GREEN, RED, hideStorage, plain, rig, turns, widget } from './rig.mjs';

const site = rig();
const { show } = site;
const clip = () => site.clip(GREEN, 8, { hasSound: true });
const isFaultless = async id => (await site.details(id)).diagnosis.cause === 'none';

/** Waits until an element plays at this volume, where 0 is muted. */
function playsAt(page, selector, volume) {
  const level = element => !element.paused && (element.muted ? 0 : element.volume);
  return until(`${selector} to play at ${volume}`, async () => (await page.$eval(selector, level)) === volume);
}

test('a clip with sound plays muted until the browser is touched, says so, and then has the volume of its display', async () => {
  const { id, connectionUrl } = await show(await clip());
  const page = await site.open(connectionUrl);
  const fault = await site.fault(id);
  assert.match(fault, /sound is muted/);
  // An error that does not last is what keeps the fault from opening an alert.
  const { kind, lasts } = await until('its error', async () => (await site.details(id)).health.recentErrors.find(error => fault.includes(error.message)));
  assert.deepEqual({ kind, lasts }, { kind: 'device', lasts: false });
  const frames = new Set();
  await until('it to move', async () => frames.add(frameNumber(await site.screenshot(id))).size >= 3);

  await page.mouse.click(10, 10);
  await playsAt(page, '#stage video', 1);
  await until('the fault to end', () => isFaultless(id));
  const video = await page.$('#stage video');
  for (const volume of [40, 0]) {
    await site.call('PATCH', `/v1/displays/${id}`, { volume });
    await playsAt(page, '#stage video', volume / 100);
  }
  assert.equal(await video.evaluate(element => element.isConnected), true);
});

test('a video widget is silent by default, which is no fault', async () => {
  const { id, connectionUrl } = await site.display(plain(RED, { widgets: [widget('video', [0, 0, 640, 360], { mediaId: await clip() })] }));
  const page = await site.open(connectionUrl);
  await until('it to play', () => isFaultless(id));
  await page.mouse.click(10, 10);
  await playsAt(page, '#stage video', 0);
});

/** A web display that shows a red and a green picture to a tone, and the ids of the pictures. */
async function showToMusic() {
  const pictures = await Promise.all([RED, GREEN].map(color => upload(site.server, 'picture.png', pictureFile(color))));
  const playlist = await site.call('POST', '/v1/playlists', {
    name: 'Playlist',
    items: pictures.map(contentId => ({ contentId, durationSeconds: 2 })),
    soundId: await upload(site.server, 'tone.mp3', soundFile(5)),
  });
  return { ...(await show(playlist.id)), pictures };
}

test("a playlist's background sound plays on across its items, and ends with the playlist", async () => {
  const { id, connectionUrl, pictures } = await showToMusic();
  const page = await site.open(connectionUrl);
  assert.match(await site.fault(id), /sound is muted/);

  await page.keyboard.press('Enter');
  await playsAt(page, 'audio', 1);
  const audio = await page.$('audio');
  for (const color of [RED, GREEN, RED]) await turns(page, color);
  assert.equal(await audio.evaluate(element => element.isConnected && element.loop && !element.paused), true);
  await site.assign(id, pictures[0]);
  await until('the sound to end', () => audio.evaluate(element => element.paused));
  await until('no fault', () => isFaultless(id));
});

test('a TV whose player cannot read stored files streams the background sound', async () => {
  const page = await site.open((await showToMusic()).connectionUrl, { prepare: page => page.addInitScript(hideStorage) });
  await until('the sound to stream', async () => {
    await page.keyboard.press('Enter');
    return page.$eval('audio', audio => audio.src.startsWith('http') && !audio.paused && !audio.muted && audio.currentTime > 0);
  });
});
