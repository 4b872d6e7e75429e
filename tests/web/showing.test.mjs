// What a web display shows: changes and their transitions, rotation, other shapes of screen, and screenshots.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAlike, becomesAlike, isNear, pixelOf, turned } from '../support/pictures.mjs';
import { until } from '../support/wait.mjs';
import { BLUE, GREEN, RED, SCREEN, grab, plain, rig, turns, widget } from './rig.mjs';

const site = rig();
const PORTRAIT = { width: SCREEN.height, height: SCREEN.width };

/** Gives a display that is red a blue scene, with a transition slow enough to be caught, and gives its page. */
async function changeSlowly(transition) {
  const slow = { ...transition, durationMs: 8000 };
  const { id, connectionUrl } = await site.display(plain(RED, { transitions: { out: slow } }));
  const page = await site.open(connectionUrl);
  await turns(page, RED);
  await site.assign(id, await site.publish(plain(BLUE, { transitions: { in: slow } })));
  return page;
}

/** The colours of a row through the middle. */
function rowOf(picture) {
  return Array.from({ length: picture.width }, (_, x) => pixelOf(picture, x, picture.height / 2));
}

test('a published change arrives with no reload, and a draft never does', async () => {
  const sceneId = await site.publish(plain(RED));
  const { id, connectionUrl } = await site.call('POST', '/v1/web-displays', { name: 'Browser', contentId: sceneId });
  const page = await site.open(connectionUrl);
  await turns(page, RED);
  await page.evaluate(() => (window.isFirstLoad = true));

  await site.call('PUT', `/v1/scenes/${sceneId}`, { document: plain(GREEN), expectedVersion: 1 });
  assertAlike(await site.screenshot(id), await site.preview(plain(RED)), 'the screenshot beside a draft');
  await site.call('POST', `/v1/scenes/${sceneId}/publish`, {});
  await becomesAlike(() => grab(page), await site.preview(plain(GREEN)), 'the page after publishing');
  assert.equal(await page.evaluate(() => window.isFirstLoad), true);
});

test('two fades cross without a dip', async () => {
  const page = await changeSlowly({ kind: 'fade' });
  const [share, color] = await until('the middle of the fade', async () => {
    const color = rowOf(await grab(page))[100];
    const share = (color[2] - RED[2]) / (BLUE[2] - RED[2]);
    return share > 0.1 && share < 0.9 && [share, color];
  });
  assert.ok(isNear(color, RED.map((channel, index) => channel + (BLUE[index] - channel) * share)), `${color} at ${share}`);
});

for (const [kind, direction, sides] of [['slide', 'left', [RED, BLUE]], ['wipe', 'right', [BLUE, RED]]]) {
  test(`a ${kind} goes ${direction}, with nothing between the two scenes`, async () => {
    const page = await changeSlowly({ kind, direction });
    const row = await until(`the middle of the ${kind}`, async () => {
      const row = rowOf(await grab(page));
      return !isNear(row[0], row.at(-1)) && row;
    });
    assert.deepEqual(row.filter((color, x) => x === 0 || !isNear(color, row[x - 1])), sides);
  });
}

test('all four rotations show the preview turned, and screenshots stay upright', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  const page = await site.open(connectionUrl);
  for (const rotation of [90, 180, 270, 0]) {
    const canvas = rotation % 180 ? PORTRAIT : SCREEN;
    const preview = await site.preview(plain(GREEN, { canvas }));
    await site.call('PATCH', `/v1/displays/${id}`, { rotation });
    await site.assign(id, await site.publish(plain(GREEN, { canvas })));
    await becomesAlike(() => grab(page), turned(preview, rotation), `the page at ${rotation} degrees`);
    assertAlike(await site.screenshot(id), preview, `the screenshot at ${rotation} degrees`);
    assert.deepEqual((await site.details(id)).capabilities.size, canvas);
  }
});

test('the address can turn the picture, until the server says otherwise', async () => {
  const document = plain(RED, { canvas: PORTRAIT });
  const [{ id, connectionUrl }, preview] = await Promise.all([site.display(document), site.preview(document)]);
  const page = await site.open(`${connectionUrl}?rotate=90`);
  await becomesAlike(() => grab(page), turned(preview, 90), 'the page turned by its address');
  await site.call('PATCH', `/v1/displays/${id}`, { rotation: 270 });
  await becomesAlike(() => grab(page), turned(preview, 270), 'the page turned by the server');
});

test('a dense screen is composed for its device pixels, and a resized one again', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  const page = await site.open(connectionUrl, { deviceScaleFactor: 2 });
  await becomesAlike(() => grab(page), await site.preview(plain(RED), { width: 1280 }), 'the dense page');
  await page.setViewportSize({ width: 480, height: 270 });
  const smaller = await site.preview(plain(RED), { width: 960 });
  await becomesAlike(() => grab(page), smaller, 'the resized page');
  assertAlike(await site.screenshot(id), smaller, 'the screenshot of the resized page');
});

test('a window that is a pixel short of the screen crops the picture, and does not blur it', async () => {
  const [{ connectionUrl }, preview] = await Promise.all([site.display(plain(RED)), site.preview(plain(RED))]);
  const page = await site.open(connectionUrl, { viewport: { width: SCREEN.width, height: SCREEN.height - 1 } });
  const cropped = { ...preview, height: preview.height - 1, data: preview.data.subarray(preview.width * 4) };
  await becomesAlike(() => grab(page), cropped, 'the page that is a pixel short');
});

test('a canvas of another shape is fitted on its background colour', async () => {
  const fill = widget('shape', [0, 0, 360, 360], { shape: 'rect', fill: `rgb(${BLUE})` });
  const { id, connectionUrl } = await site.display(plain(RED, { canvas: { width: 360, height: 360 }, widgets: [fill] }));
  const page = await site.open(connectionUrl);
  await turns(page, BLUE);
  for (const picture of [await grab(page), await site.screenshot(id)]) {
    assert.deepEqual([0, 138, 142, 498, 502, 639].map(x => rowOf(picture)[x]), [RED, RED, BLUE, BLUE, RED, RED]);
  }
});

test('a small screenshot follows each change unasked, and `refresh` reloads the page', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  const page = await site.open(connectionUrl);
  const before = await until('a screenshot', async () => (await site.details(id)).lastScreenshotAt);
  const image = await site.server.request('GET', `/v1/displays/${id}/screenshot`);
  assert.equal(image.headers.get('content-type'), 'image/jpeg');
  await site.assign(id, await site.publish(plain(GREEN)));
  await until('another screenshot', async () => (await site.details(id)).lastScreenshotAt !== before);

  await Promise.all([page.waitForEvent('load'), site.call('POST', '/v1/commands', { target: { displayId: id }, command: 'refresh' })]);
  await turns(page, GREEN);
  assert.deepEqual((await site.details(id)).commands.map(({ kind, state }) => [kind, state]), [['refresh', 'done']]);
});
