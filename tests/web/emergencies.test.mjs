// Emergencies on a web display whose line is slow or dead.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isVideo } from '../support/media.mjs';
import { areAlike, becomesAlike, decodePng } from '../support/pictures.mjs';
import { until } from '../support/wait.mjs';
import { BLUE, GREEN, HOUR_MS, RED, SCREEN, grab, moves, plain, rig, spoilVideos, turns } from './rig.mjs';

const site = rig();
const end = ({ id }) => site.call('POST', `/v1/takeovers/${id}/end`, {});
const rendered = async displayId => decodePng(await site.call('GET', `/v1/displays/${displayId}/render`));

/** A template for one display. It gives a function that starts it. */
async function template(displayId, fields) {
  const { id } = await site.call('POST', '/v1/emergency-templates', { name: 'Gas leak', color: `rgb(${BLUE})`, scope: { displayIds: [displayId] }, ...fields });
  return rest => site.call('POST', '/v1/emergencies', { templateId: id, ...rest });
}

/** Waits until the server lists a display as showing a takeover. */
function isReached({ id }) {
  return until('the display to be reached', async () => (await site.call('GET', `/v1/takeovers/${id}`)).showing.count === 1);
}

/** Waits until a page shows the card of a `template`, which is blue and has text. */
function showsCard(page) {
  return until('the card', async () => {
    const { data } = await grab(page);
    return data[2] > 2 * data[0] && data[2] > 100 && data.some((value, at) => at % 4 === 0 && value > 240);
  });
}

test('an emergency with a picture still to fetch starts and ends in the middle of a stalled download', async () => {
  const [{ id, connectionUrl }, proxy] = await Promise.all([site.display(plain(RED)), site.proxy()]);
  const trigger = await template(id);
  const page = await site.open(proxy.via(connectionUrl));
  await site.stored(id, page);
  proxy.stalls = isVideo;
  await site.assign(id, await site.clip(GREEN));
  await until('the download to stall', () => proxy.stalled);

  const emergency = await trigger({ message: 'Leave by the north door' });
  await isReached(emergency);
  await becomesAlike(() => grab(page), await rendered(id), 'the emergency over a stalled download');
  await end(emergency);
  await turns(page, RED);
  assert.deepEqual([proxy.stalled, new Set(proxy.fetched).size], [1, proxy.fetched.length]);

  await page.reload();
  await turns(page, RED);
  proxy.flow();
  await moves(() => grab(page), GREEN);
});

test('an emergency needs no download, survives a reload with no server, and says when it was last confirmed', async () => {
  const { id, connectionUrl } = await site.display(plain(GREEN));
  const trigger = await template(id);
  const page = await site.open(connectionUrl, { locale: 'en-GB', timezoneId: 'UTC', prepare: page => page.clock.install() });
  await site.stored(id, page);
  await page.route('**/blobs/*', route => route.abort());
  const startedMs = Date.now();
  const emergency = await trigger();
  const card = await rendered(id);
  await becomesAlike(() => grab(page), card, 'the emergency from its reserve');
  await site.stored(id, page);

  await site.withoutServer(page, async () => {
    const minutes = [];
    for (let ms = startedMs - (startedMs % 60_000); ms <= Date.now(); ms += 60_000) minutes.push(new Date(ms).toISOString().slice(11, 16));
    const notice = page.getByText(new RegExp(`^No connection. Last confirmed .* 0?(${minutes.join('|').replace(/\b0(\d:)/g, '$1')}) UTC$`));
    await notice.waitFor();
    await page.clock.fastForward(50 * HOUR_MS);
    await page.reload();
    await notice.waitFor();
    const above = ({ width, data }) => ({ width, height: Math.floor(SCREEN.height * 0.95), data: data.subarray(0, width * 4 * Math.floor(SCREEN.height * 0.95)) });
    await becomesAlike(async () => above(await grab(page)), above(card), 'the emergency after a reload');
    assert.ok(!areAlike(await grab(page), card));
  });
  await page.clock.fastForward(10_000);
  await becomesAlike(() => grab(page), card, 'the emergency once it is confirmed again');
  await end(emergency);
  await turns(page, GREEN);
});

test("an emergency's text shows until its content has arrived", async () => {
  const [{ id, connectionUrl }, proxy] = await Promise.all([site.display(plain(GREEN)), site.proxy()]);
  const trigger = await template(id, { contentId: await site.clip(GREEN) });
  proxy.stalls = isVideo;
  const page = await site.open(proxy.via(connectionUrl));
  await until('the download to stall', () => proxy.stalled);
  await isReached(await trigger());
  await showsCard(page);
  proxy.flow();
  await moves(() => grab(page), GREEN);
});

test("an emergency's text takes the place of a video that cannot be decoded", async () => {
  const { id, connectionUrl } = await site.display(plain(GREEN));
  await (await template(id, { contentId: await site.clip(GREEN) }))();
  const page = await site.open(connectionUrl, { prepare: spoilVideos });
  assert.match(await site.fault(id), /cannot decode/);
  await showsCard(page);
});
