// Commands to a web display, and what it tells of its own state.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pixelOf } from '../support/pictures.mjs';
import { until } from '../support/wait.mjs';
import { BLACK, BLUE, GREEN, HOUR_MS, RED, checkIns, grab, plain, rig, ruleIn, turns } from './rig.mjs';

const site = rig();
const { obey } = site;

async function emergency(displayId) {
  const { id } = await site.call('POST', '/v1/emergency-templates', { name: `Leak ${displayId}`, color: `rgb(${BLUE})`, scope: { displayIds: [displayId] } });
  const started = await site.call('POST', '/v1/emergencies', { templateId: id });
  await until('the emergency to show', async () => (await site.call('GET', `/v1/takeovers/${started.id}`)).showing.count === 1);
  return () => site.call('POST', `/v1/takeovers/${started.id}/end`, {});
}

test('a toast and the name show as text for their time, and give way to an emergency', async () => {
  const name = '<i>Lobby</i> & bar';
  const { id, connectionUrl } = await site.display(plain(RED), { name });
  const page = await site.open(connectionUrl);
  await turns(page, RED);
  const text = '<img src=x onerror=alert(1)> Back at 3';
  assert.equal((await obey(id, 'toast', { text, seconds: 300 })).state, 'done');
  assert.equal((await obey(id, 'identify', { seconds: 300 })).state, 'done');
  assert.deepEqual([await page.innerText('#toast'), await page.innerText('#identify')], [text, name]);
  assert.notDeepEqual(pixelOf(await grab(page), 320, 180), RED);
  await obey(id, 'identify', { seconds: 1 });
  await turns(page, RED);

  assert.equal(await page.isVisible('#toast'), true);
  await emergency(id);
  assert.match((await obey(id, 'toast', { text })).error, /emergency/);
  assert.equal(await page.isVisible('#toast'), false);
});

test('a screen that is switched off is black and silent, also after a reload, except during an emergency', async () => {
  const { id, connectionUrl } = await site.show(await site.clip(GREEN, 8, { hasSound: true }));
  const sent = [];
  const page = await site.open(connectionUrl, { prepare: page => checkIns(page, sent) });
  await page.waitForSelector('#stage video');
  await obey(id, 'screen_off');
  await turns(page, BLACK);
  assert.deepEqual([await page.$('#stage video'), await page.$('audio'), sent.at(-1).power.offBy], [null, null, 'command']);

  await page.reload();
  const capture = await site.capture(id);
  assert.deepEqual([capture.contentId, capture.matchesProgram, sent.at(-1).power.offBy], ['black', true, 'command']);
  assert.deepEqual(pixelOf(await grab(page), 320, 180), BLACK);

  const end = await emergency(id);
  assert.equal((await site.capture(id)).matchesProgram, true);
  assert.notDeepEqual(pixelOf(await grab(page), 4, 4), BLACK);
  await end();
  await turns(page, BLACK);
  await obey(id, 'screen_on');
  await page.waitForSelector('#stage video');
});

test('a screen that is switched off comes on at its next opening time, even offline and under a cast', async () => {
  const openingHours = [ruleIn(HOUR_MS, 3 * HOUR_MS)];
  const location = await site.call('POST', '/v1/locations', { name: 'Shop', timeZone: 'UTC', openingHours });
  const { id, connectionUrl } = await site.display(plain(RED), { locationId: location.id });
  const sent = [];
  const page = await site.open(connectionUrl, { prepare: page => Promise.all([page.clock.install(), checkIns(page, sent)]) });
  await until('it to say that it is closed', () => sent.at(-1).power.offBy === 'opening_hours');
  const expiresAt = new Date(Date.now() + 2 * HOUR_MS).toISOString();
  await site.call('POST', '/v1/casts', { displayId: id, contentId: await site.publish(plain(GREEN)), expiresAt });
  await turns(page, GREEN);
  await obey(id, 'screen_off');
  await site.stored(id, page);

  await site.withoutServer(page, async () => {
    await page.clock.fastForward(0.9 * HOUR_MS);
    await turns(page, BLACK);
    await page.clock.fastForward(0.2 * HOUR_MS);
    await turns(page, GREEN);
  });
});

test('`clear_cache` fetches the files again, `restart` reloads, and a reboot is never sent', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  const sent = [];
  const page = await site.open(connectionUrl, { prepare: page => checkIns(page, sent) });
  await site.stored(id, page);
  await Promise.all([page.waitForRequest(/\/blobs\//), obey(id, 'clear_cache')]);
  await site.stored(id, page);

  const { run } = sent.at(-1);
  assert.equal(run.previous, null);
  await Promise.all([page.waitForEvent('load'), obey(id, 'restart')]);
  await until('another run', () => sent.at(-1).run.id !== run.id);
  assert.equal(sent.at(-1).run.previous, 'commanded');
  await page.reload();
  await until('a run after a reload', () => sent.at(-1).run.previous === 'stopped');
  await turns(page, RED);

  const { displayCount, unable } = await site.call('POST', '/v1/commands', { displayId: id, command: 'reboot' });
  assert.deepEqual([displayCount, unable[0].id], [0, id]);
});

test('a check-in tells of files that do not come, for as long as they do not', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  const sent = [];
  const prepare = page => Promise.all([checkIns(page, sent), page.route('**/blobs/**', route => route.fulfill({ status: 503 }))]);
  const page = await site.open(connectionUrl, { prepare });
  await site.fault(id);
  const { download, recentErrors: [error] } = sent.at(-1).health;
  assert.deepEqual([download.doneBytes, download.filesLeft > 0, error.kind, error.lasts], [0, true, 'download', true]);

  await page.unrouteAll();
  await site.stored(id, page);
  const { health } = await until('the download to end', () => !sent.at(-1).health.download && sent.at(-1));
  assert.equal(health.recentErrors.some(each => each.lasts), false);
  assert.ok(health.framesPresented > 0 && health.freeDiskBytes > 0 && Math.abs(health.clockSkewMs) < 60_000, JSON.stringify(health));
});
