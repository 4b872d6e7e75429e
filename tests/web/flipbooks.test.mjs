// Documents, GIFs and captions in a web display.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { VIDEO_TOLERANCE, documentFile, gifFile, upload, videoFile } from '../support/media.mjs';
import { isNear, pixelOf } from '../support/pictures.mjs';
import { until } from '../support/wait.mjs';
import { BLUE, GREEN, RED, grab, plain, rig, turns, widget } from './rig.mjs';

const site = rig();
const { show } = site;

/** Runs in the page: counts the most bitmaps that were ever loaded at once. */
function countBitmaps() {
  const [live, create, revoke] = [new Set(), URL.createObjectURL, URL.revokeObjectURL];
  URL.createObjectURL = file => {
    const url = create(file);
    window.mostBitmaps = Math.max(window.mostBitmaps ?? 0, live.add(url).size);
    return url;
  };
  URL.revokeObjectURL = url => live.delete(url) && revoke(url);
}

test('of a long document, only the page that shows and the next are decoded', async () => {
  const colors = Array.from({ length: 24 }, (_, page) => [page * 10, 100, 200]);
  const mediaId = await upload(site.server, 'long.pdf', documentFile(colors));
  const { id, connectionUrl } = await site.display({ ...plain(RED), widgets: [widget('document', [0, 0, 640, 360], { mediaId, secondsPerPage: 1 })] });
  const page = await site.open(connectionUrl, { prepare: page => page.addInitScript(countBitmaps) });
  const pageOf = picture => colors.findIndex(color => isNear(pixelOf(picture, 320, 180), color));
  await until('the fifth page', async () => pageOf(await grab(page)) >= 4);
  assert.notEqual(pageOf(await site.screenshot(id)), -1);
  assert.equal(await page.evaluate(() => window.mostBitmaps), 2);
});

test('a GIF goes round its frames', async () => {
  const page = await site.open((await show(await upload(site.server, 'moving.gif', gifFile([RED, GREEN, BLUE], 3)))).connectionUrl);
  for (const color of [RED, GREEN, BLUE, RED, GREEN]) await turns(page, color);
});

test('captions come and go over their video', async () => {
  const mediaId = await upload(site.server, 'clip.mp4', videoFile(GREEN, 4));
  const captionsId = await upload(site.server, 'clip.vtt', Buffer.from('WEBVTT\n\n00:01.000 --> 00:03.000\nMind the gap\n'));
  await site.call('PATCH', `/v1/media/${mediaId}`, { captionsId });
  const page = await site.open((await show(mediaId)).connectionUrl);
  const captionShows = async () => {
    const picture = await grab(page);
    const isVideo = y => isNear(pixelOf(picture, 320, y), GREEN, VIDEO_TOLERANCE);
    return isVideo(200) ? !Array.from({ length: 100 }, (_, row) => 260 + row).every(isVideo) : null;
  };
  for (const expected of [true, false, true]) await until(`the caption to be ${expected}`, async () => (await captionShows()) === expected);
});
