// Video in a web display: its clock, its poster, its decoders, and its screenshots.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FRAME_RATE, frameNumber } from '../support/media.mjs';
import { pixelOf, turned } from '../support/pictures.mjs';
import { until } from '../support/wait.mjs';
import { BLUE, GREEN, RED, SCREEN, cutOff, grab, hideStorage, moves, onLan, plain, rig, shows, spoilVideos, widget } from './rig.mjs';

const site = rig();
const [LEFT, RIGHT] = [[0, 100, 320, 180], [320, 100, 288, 162]];
const { clip } = site;

async function twoVideos() {
  const [left, right] = await Promise.all([clip(GREEN), clip(BLUE)]);
  return plain(RED, { widgets: [widget('video', RIGHT, { mediaId: right }), widget('video', LEFT, { mediaId: left })] });
}

/** Runs in the page: as on many TVs, a video that starts takes the decoder from any other. */
function haveOneDecoder() {
  const play = HTMLMediaElement.prototype.play;
  HTMLVideoElement.prototype.play = function () {
    document.querySelectorAll('video').forEach(other => other !== this && other.pause());
    return play.call(this);
  };
}

test('widgets lie over a video, on the screen and in screenshots, and it plays on from storage', async () => {
  const over = widget('shape', [40, 200, 200, 80], { shape: 'rect', fill: `rgb(${BLUE})` });
  const video = widget('video', [0, 0, 640, 360], { mediaId: await clip(GREEN) });
  const { id, connectionUrl } = await site.display(plain(RED, { widgets: [video, over] }));
  const page = await site.open(onLan(connectionUrl));
  for (const look of [() => grab(page), () => site.screenshot(id)]) {
    await moves(look, GREEN);
    assert.deepEqual(pixelOf(await look(), 140, 240), BLUE);
  }
  assert.ok(!(await site.screenshotFacts(id)).videoHidden);

  await site.stored(id, page);
  await cutOff(page);
  await page.reload();
  await moves(() => grab(page), GREEN);
});

test('a video that does not loop stays on its last frame', async () => {
  const video = widget('video', [0, 0, 640, 360], { mediaId: await clip(GREEN, 1), loop: false });
  const { id, connectionUrl } = await site.display(plain(RED, { widgets: [video] }));
  const page = await site.open(connectionUrl);
  await until('the last frame', async () => frameNumber(await grab(page)) === FRAME_RATE - 1);
  await page.keyboard.press('Escape');
  assert.equal(frameNumber(await site.screenshot(id)), FRAME_RATE - 1);
  assert.equal(await page.$eval('#stage video', video => video.ended), true);
});

test('a lone video that does not loop plays from its start, however long ago it was published', async () => {
  const video = widget('video', [0, 0, 640, 360], { mediaId: await clip(GREEN, 20), loop: false });
  const { id, connectionUrl } = await site.display(plain(RED, { widgets: [video] }));
  const page = await site.open(connectionUrl, { prepare: page => page.clock.install() });
  await site.stored(id, page);
  await cutOff(page);
  await page.goto('about:blank');
  await page.clock.setSystemTime(Date.now() + 900_000);
  await page.goto(connectionUrl);
  await moves(() => grab(page), GREEN);
});

test('a browser that joins a video late, or falls behind, comes into step with one that did not', async () => {
  const contentId = await clip(GREEN, 20);
  const join = async () => site.open(`${(await site.show(contentId)).connectionUrl}?decoders=1`);
  // When the video would have begun, by the machine's clock, so that the two pages need not be read at the same moment.
  const originOf = page => page.$eval('#stage video', video => (video.paused ? NaN : Date.now() / 1000 - video.currentTime));
  const first = await join();
  const ahead = Date.now() + 3000;
  await until('the first to get ahead', async () => (await originOf(first)) > 0 && Date.now() > ahead);
  const second = await join();
  const areInStep = async () => Math.abs((await originOf(first)) - (await originOf(second))) % 20 < 0.2;
  await until('the second to join', areInStep);
  for (const seconds of [-2.5, -0.5]) {
    await second.$eval('#stage video', (video, seconds) => (video.currentTime += seconds), seconds);
    await until(`the second to make up ${seconds} s`, areInStep);
  }
});

test('a browser finds that it has more decoders, reports them, and plays two videos at once', async () => {
  const { id, connectionUrl } = await site.display(await twoVideos());
  const page = await site.open(connectionUrl);
  await moves(() => grab(page), GREEN, LEFT);
  await moves(() => grab(page), BLUE, RIGHT);
  await until('the count', async () => (await site.details(id)).capabilities.videoDecoders >= 2);
  assert.deepEqual((await site.details(id)).diagnosis.evidence, []);
});

test('a TV with one decoder gives it to the larger video, shows the poster of the other, and says so', async () => {
  const { id, connectionUrl } = await site.display(await twoVideos());
  const page = await site.open(onLan(connectionUrl), { prepare: page => page.addInitScript(haveOneDecoder) });
  await moves(() => grab(page), GREEN, LEFT);
  const picture = await grab(page);
  assert.ok(shows(picture, 330, 250, BLUE) && frameNumber(picture, RIGHT) === 0);
  assert.equal(await page.locator('video').count(), 1);
  assert.match(await site.fault(id), /has 2 videos and this browser plays 1 at a time/);
  assert.equal((await site.details(id)).capabilities.videoDecoders, 1);

  await site.assign(id, await site.publish(plain(RED)));
  await until('the decoder to keep the screen awake again', () => page.$eval('#backstage video', video => !video.paused));
});

test('with one decoder, the video that leaves holds its frame under the one that fades in', async () => {
  const fade = { kind: 'fade', durationMs: 60_000 };
  const scene = async (color, seconds) =>
    plain(RED, { widgets: [widget('video', [0, 0, 640, 360], { mediaId: await clip(color, seconds), loop: false })], transitions: { in: fade } });
  const { id, connectionUrl } = await site.display(await scene(GREEN, 1));
  const page = await site.open(`${connectionUrl}?decoders=1`);
  const next = await site.publish(await scene(BLUE, 4));
  await until('the last frame', async () => frameNumber(await grab(page)) === FRAME_RATE - 1);
  await site.assign(id, next);
  await page.waitForSelector('#stage canvas');
  assert.equal(frameNumber(await grab(page)), FRAME_RATE - 1);
  assert.equal(await page.locator('#stage video').count(), 1);
});

test('a video that the browser cannot decode shows its poster, and is reported', async () => {
  const { id, connectionUrl } = await site.show(await clip(GREEN));
  const page = await site.open(connectionUrl, { prepare: spoilVideos });
  assert.match(await site.fault(id), /cannot decode/);
  for (const picture of [await grab(page), await site.screenshot(id)]) assert.ok(shows(picture, 10, 10, GREEN));
});

test('a TV whose player cannot read stored files streams them, from an address that opens nothing else', async () => {
  const { id, connectionUrl } = await site.show(await clip(GREEN));
  const page = await site.open(connectionUrl, { prepare: page => page.addInitScript(hideStorage) });
  await moves(() => grab(page), GREEN);
  await until('no fault', async () => (await site.details(id)).diagnosis.cause === 'none');

  const url = await page.$eval('#stage video', video => video.src);
  const part = await fetch(url, { headers: { range: 'bytes=4-7' } });
  assert.deepEqual([part.status, part.headers.get('content-type'), await part.text()], [206, 'video/mp4', 'ftyp']);
  const [hash, , pass] = url.split('/').slice(-4);
  const poster = (await page.evaluate(() => performance.getEntriesByType('resource').map(entry => entry.name))).find(
    name => name.includes('/blobs/') && !name.endsWith(hash),
  );
  for (const other of [url.replace(pass, hash), url.replace(hash, poster.slice(-64))]) assert.equal((await fetch(other)).status, 404);
  const link = await site.call('POST', `/v1/web-displays/${id}/links`, {});
  await site.open(link.connectionUrl);
  await until('the address to end with its browser', async () => (await fetch(url)).status === 404);
});

test('where the page cannot read its video, a screenshot shows the poster and says so', async () => {
  const { id, connectionUrl } = await site.show(await clip(GREEN));
  const hideVideo = () => {
    const drawImage = CanvasRenderingContext2D.prototype.drawImage;
    CanvasRenderingContext2D.prototype.drawImage = function (source, ...area) {
      return source instanceof HTMLVideoElement ? this.fillRect(...area) : drawImage.call(this, source, ...area);
    };
  };
  const page = await site.open(connectionUrl, { prepare: page => page.addInitScript(hideVideo) });
  await moves(() => grab(page), GREEN);
  const shot = await site.screenshot(id);
  assert.ok(shows(shot, 10, 10, GREEN) && frameNumber(shot) === 0);
  assert.equal((await site.screenshotFacts(id)).videoHidden, true);
});

for (const rotation of [90, 180, 270]) {
  test(`at ${rotation} degrees a video is upright, though its file reaches the panel unturned`, async () => {
    const { id, connectionUrl } = await site.show(await clip(GREEN), { rotation });
    const viewport = rotation % 180 ? { width: SCREEN.height, height: SCREEN.width } : SCREEN;
    const page = await site.open(connectionUrl, { viewport });
    const netTurn = video => {
      const [stage, own] = [document.getElementById('stage'), video].map(element => new DOMMatrix(getComputedStyle(element).transform));
      return Math.round(stage.multiply(own).a) !== 1;
    };
    await until('the turned copy', async () => !(await page.$eval('#stage video', netTurn)));
    for (const look of [async () => turned(await grab(page), 360 - rotation), () => site.screenshot(id)]) {
      await moves(look, GREEN);
      const picture = await look();
      assert.ok(shows(picture, 10, 10, GREEN) && shows(picture, 630, 350, GREEN) && shows(picture, 630, 10, [0, 0, 0]));
    }
  });
}
