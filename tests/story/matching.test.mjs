// `matchesProgram` on real screens: true for healthy ones of any size, and false for a browser that is made to err.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { documentFile, upload } from '../support/media.mjs';
import { encodePng } from '../support/pictures.mjs';
import { repository } from '../support/server.mjs';
import { until } from '../support/wait.mjs';
import { BLUE, GREEN, RED, plain, rig, widget } from '../web/rig.mjs';
import { rig as screens } from './rig.mjs';

const site = rig();
const DEMO = join(repository, 'assets/demo');

/** What scales and compresses worst: small print in strong colours, hairlines, and a picture of noise. */
async function fineDetail(server) {
  const data = randomBytes(600 * 400 * 4).map((value, at) => (at % 4 === 3 || value > 127 ? 255 : 0));
  const mediaId = await upload(server, 'noise.png', encodePng({ width: 600, height: 400, data }));
  const content = 'Platform 12, 18:47 to Aberdeen, calling at all stations. '.repeat(30);
  const widgets = [
    widget('text', [20, 20, 900, 500], { content, fontSize: 18, color: '#ff0000', backgroundColor: '#0000ff' }),
    widget('text', [20, 540, 900, 500], { content, fontSize: 22, fontWeight: 200 }),
    widget('image', [1001, 601, 600, 400], { mediaId }),
    ...Array.from({ length: 20 }, (_, row) => widget('shape', [1000, 21 + row * row, 800, 1], { shape: 'rect', fill: '#000000' })),
    widget('shape', [1650, 601, 201, 301], { shape: 'rect', fill: 'transparent', stroke: '#000000', strokeWidth: 1 }),
  ];
  return { canvas: { width: 1920, height: 1080, backgroundColor: '#ffffff' }, widgets };
}

/** Publishes a scene of fine detail and the demo's. */
async function publishScenes(server) {
  const [ids, documents] = [[], [await fineDetail(server)]];
  for (const name of readdirSync(DEMO).filter(name => name.endsWith('.json'))) {
    documents.push(JSON.parse(readFileSync(join(DEMO, name))));
    for (const { config } of documents.at(-1).widgets.filter(({ config }) => config.mediaId)) {
      config.mediaId = await upload(server, basename(config.mediaId), readFileSync(join(DEMO, config.mediaId)));
    }
  }
  for (const document of documents) {
    ids.push((await server.call('POST', '/v1/scenes', { name: 'Scene', document })).id);
    await server.call('POST', `/v1/scenes/${ids.at(-1)}/publish`, {});
  }
  return ids;
}

/** The verdict on a display's last screenshot, or with `POST`, on a new one. */
async function verdict(server, displayId, method) {
  const { headers } = await server.request(method, `/v1/displays/${displayId}/screenshot?width=16`, method === 'POST' ? {} : undefined);
  const fields = ['content-id', 'up-to-date', 'matches-program', 'match-reason'].map(name => headers.get(`placard-${name}`));
  return { contentId: fields[0], isUpToDate: fields[1] === 'true', matches: fields[2], reason: fields[3] };
}

/** Has each display show some content, and asserts that its routine capture and a full-size one match. */
async function assertHealthy(server, displayIds, contentId) {
  await server.call('POST', '/v1/programs', { target: { displayIds }, contentId });
  for (const [index, id] of displayIds.entries()) {
    const routine = await until('a routine capture', async () => {
      const said = await verdict(server, id, 'GET');
      return said.contentId === contentId && said.isUpToDate && said;
    }, { everyMs: 300 });
    for (const { matches, reason } of [routine, await verdict(server, id, 'POST')]) {
      assert.equal(matches, 'true', `display ${index}: ${reason}`);
    }
  }
}

test('healthy pictures match in browsers of odd sizes, densities and rotations', async () => {
  const windows = [[1920, 947, 1, 0], [1366, 768, 1, 0], [820, 1180, 2, 0], [1281, 721, 1.25, 90]];
  const ids = [];
  for (const [width, height, deviceScaleFactor, rotation] of windows) {
    const { id, connectionUrl } = await site.show(undefined, { rotation });
    await site.open(connectionUrl, { viewport: { width, height }, deviceScaleFactor });
    ids.push(id);
  }
  for (const scene of await publishScenes(site.server)) await assertHealthy(site.server, ids, scene);
});

test('healthy pictures match on native players with either compositor, alone and in a wall', async t => {
  const { server, native } = await screens(t, { width: 1280, height: 720 });
  const ids = [];
  for (const [renderer, rotation] of [['cpu', 270], ['gpu', 0]]) {
    ids.push((await server.call('POST', '/v1/displays/pair', { code: (await native(renderer)).code, name: renderer, rotation })).id);
  }
  const [first, ...others] = await publishScenes(server);
  for (const scene of others) await assertHealthy(server, ids, scene);
  await server.call('POST', '/v1/walls', { name: 'Wall', columns: 2, rows: 1, places: [{ displayId: ids[1], column: 2, row: 1 }] });
  await assertHealthy(server, ids, first);
});

test('a video is left out, and the rest of its scene, a page and a zone are not', async () => {
  const pages = await upload(site.server, 'pages.pdf', documentFile([BLUE, GREEN]));
  const playlistId = await site.playlist([{ contentId: await site.publish(plain(BLUE)) }]);
  const widgets = [
    widget('video', [320, 0, 320, 180], { mediaId: await site.clip(GREEN) }, { rotation: 5 }),
    widget('document', [0, 180, 320, 180], { mediaId: pages, secondsPerPage: 600 }),
    widget('playlist', [330, 210, 300, 140], { playlistId }),
  ];
  const { id, connectionUrl } = await site.show();
  const page = await site.open(connectionUrl, { viewport: { width: 1000, height: 700 } });
  await assertHealthy(site.server, [id], await site.publish(plain(RED, { widgets })));

  await page.$$eval('#stage img', images => images.at(-1).removeAttribute('src'));
  assert.equal((await site.capture(id)).matchesProgram, false);
  await site.assign(id, await site.clip(GREEN));
  const { matchesProgram, matchReason } = await site.capture(id);
  assert.deepEqual([matchesProgram, matchReason], [null, 'Without video, motion and live pages, nothing is left to compare.']);
});

test("a browser that keeps yesterday's price is found out, whatever it claims", async () => {
  const canvas = { width: 1920, height: 1080 };
  const menu = price => plain(RED, { canvas, widgets: [widget('text', [300, 500, 900, 60], { content: `Soup ${price}`, fontSize: 32 })] });
  const { id, connectionUrl } = await site.display(menu('3.50'));
  let first;
  const prepare = page => page.route('**/check-in', async route => {
    const answer = await route.fetch({ timeout: 0 }).then(response => response.json(), () => null);
    const [content] = Object.entries(answer?.program?.contents ?? {}).filter(([name]) => name.startsWith('scn_')).map(([, each]) => each);
    if (content) content.source = first ??= content.source;
    await route.fulfill({ json: answer }).catch(() => null);
  });
  await site.stored(id, await site.open(connectionUrl, { prepare, viewport: { width: 1366, height: 768 } }));
  assert.equal((await site.capture(id)).matchesProgram, true);
  await site.assign(id, await site.publish(menu('3.60')));
  const { upToDate, matchesProgram } = await site.capture(id);
  assert.deepEqual([upToDate, matchesProgram], [true, false]);
});
