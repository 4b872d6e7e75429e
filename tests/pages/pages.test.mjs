// Web links on a real player and in a real browser, from sites on loopback.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { rig } from '../story/rig.mjs';
import { connectAssistant } from '../support/assistant.mjs';
import { chromiumPath, launchBrowser, openScreen } from '../support/browser.mjs';
import { becomesAlike, decodePng, isNear, pixelOf } from '../support/pictures.mjs';
import { startPlayer } from '../support/player.mjs';
import { until } from '../support/wait.mjs';
import { startXvfb } from '../support/xvfb.mjs';
import { BLUE, GREEN, RED, SCREEN, YELLOW, grab, plain, widget } from '../web/rig.mjs';

const OPTIONS = { ...SCREEN, args: ['--allow-fetch', '127.0.0.1/32', '--chromium', chromiumPath()] };
const PATIENCE = { timeoutMs: 120_000, everyMs: 200 };

const colored = (color, rest = '') => `<body style="margin:0;background:rgb(${color})">${rest}`;

/** A site that answers with its `html`. With none, it drops each connection. */
async function startSite(html) {
  const server = createServer((request, response) => {
    site.asked.push(`${request.method} ${request.url}`);
    if (site.html === null) return request.socket.destroy();
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' }).end(site.html);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const site = { html, asked: [], url: `http://127.0.0.1:${server.address().port}/`, close: () => server.close().closeAllConnections() };
  return site;
}

/** Creates a link, and gives its id once it is ready. */
async function createLink(server, fields) {
  const { id } = await server.call('POST', '/v1/web-links', { name: 'Board', viewport: SCREEN, ...fields });
  await until('the link', async () => (await server.call('GET', `/v1/media/${id}`)).state === 'ready', PATIENCE);
  return id;
}

async function publish(server, document) {
  const { id } = await server.call('POST', '/v1/scenes', { name: 'Scene', document });
  await server.call('POST', `/v1/scenes/${id}/publish`, {});
  return id;
}

function becomes(look, color, [x, y] = [480, 200]) {
  return until(`the screen to turn ${color}`, async () => isNear(pixelOf(await look(), x, y), color), PATIENCE);
}

test('both screens show a snapshot as its preview has it, follow a refresh, and scroll a long page', async t => {
  const { server, owned, native, browser } = await rig(t, OPTIONS);
  const site = owned(await startSite(colored(RED, '<h1>Sales today: 41</h1>')));
  const mediaId = await createLink(server, { url: site.url });
  const contentId = await publish(server, plain(YELLOW, { widgets: [widget('web', [320, 90, 320, 180], { mediaId, cornerRadius: 16 })] }));
  const { screen, code } = await native('cpu');
  await server.call('POST', '/v1/displays/pair', { code, name: 'Player', contentId });
  const screens = [screen, await browser((await server.call('POST', '/v1/web-displays', { name: 'Browser', contentId })).connectionUrl)];
  const preview = decodePng(await server.call('POST', '/v1/renders', { sceneId: contentId }));
  assert.ok(isNear(pixelOf(preview, 480, 200), RED));
  for (const each of screens) await becomesAlike(each.grab, preview, 'a snapshot on a screen');

  site.html = colored(BLUE);
  await server.call('POST', `/v1/web-links/${mediaId}/refresh`, {});
  for (const each of screens) await becomes(each.grab, BLUE);

  site.html = colored(GREEN, `<div style="height:1500px"></div><div style="height:1500px;background:rgb(${RED})"></div>`);
  await server.call('PATCH', `/v1/web-links/${mediaId}`, { scrollSeconds: 6 });
  await server.call('POST', '/v1/programs', { target: { all: true }, contentId: mediaId });
  for (const color of [RED, GREEN, RED]) await Promise.all(screens.map(each => becomes(each.grab, color, [20, 200])));
});

test("a browser shows a page of its own network live, sandboxed and reloaded, and leaves it out of a capture's verdict", async t => {
  const { server, owned } = await rig(t, OPTIONS);
  const prying = `<script>
    const fails = deed => { try { deed(); return false; } catch { return true; } };
    const walls = [() => parent.localStorage.length, () => parent.document.body, () => (top.location = '/escaped')].map(fails);
    fetch('/report?' + [...walls, window.open('/popup') === null, localStorage.length === 0, document.referrer === '']);
  </script>`;
  const site = owned(await startSite(colored(RED, prying)));
  const mediaId = await createLink(server, { url: site.url, onScreenNetwork: true, refreshSeconds: 5 });
  const contentId = await publish(server, plain(YELLOW, { widgets: [widget('web', [320, 0, 320, 360], { mediaId })] }));
  const { id: displayId, connectionUrl } = await server.call('POST', '/v1/web-displays', { name: 'Browser', contentId });
  assert.deepEqual(site.asked, []);
  const page = await openScreen(owned(await launchBrowser()), connectionUrl, { viewport: SCREEN });
  const look = () => grab(page);
  await becomes(look, RED, [630, 350]);
  assert.equal(await until('the report', () => site.asked.find(asked => asked.includes('report'))), 'GET /report?true,true,true,true,true,true');

  const { call } = owned(await connectAssistant(server));
  const { pageHidden, matchesProgram, matchReason } = await call('capture_screenshot', { displayId });
  assert.deepEqual([pageHidden, matchesProgram], [true, true], matchReason);

  site.html = colored(BLUE);
  await becomes(look, BLUE);
  await until('the reload to end', async () => (await page.locator('iframe').count()) === 1 && site.asked.includes('HEAD /'));
  [site.html, site.asked] = [null, []];
  await until('the site to be missed', () => site.asked.length >= 4);
  assert.ok(isNear(pixelOf(await look(), 480, 200), BLUE) && !site.asked.includes('GET /'), `${site.asked}`);

  // A page at the display's own address gets no origin, and so none of its storage.
  await server.call('PATCH', `/v1/web-links/${mediaId}`, { url: `${server.url}/pair/ABCDEF` });
  const frame = await until('the frame', () => page.frames().find(each => each.url().includes('/pair/')));
  await assert.rejects(frame.evaluate(() => localStorage.length), /sandboxed/);
  site.html = `<meta http-equiv="refresh" content="0;url=${server.url}/pair/ABCDEF">`;
  await server.call('PATCH', `/v1/web-links/${mediaId}`, { url: site.url, refreshSeconds: 3600 });
  await until('the page to be taken off', async () => JSON.stringify(await call('get_display', { displayId })).includes('the display itself'));
  assert.equal(await page.locator('iframe').count(), 0);
});

test('a player takes its own snapshots and keeps the last, and without Chromium skips the page and says what to install', async t => {
  const { server, owned } = await rig(t, OPTIONS);
  const state = await mkdtemp(join(tmpdir(), 'placard-state-'));
  owned({ close: () => rm(state, { recursive: true, force: true }) });
  const [site, screen] = [owned(await startSite(colored(RED))), owned(await startXvfb(SCREEN))];
  const mediaId = await createLink(server, { url: site.url, onScreenNetwork: true, refreshSeconds: 3600 });
  const sceneId = await publish(server, plain(YELLOW));
  const { id: contentId } = await server.call('POST', '/v1/playlists', { name: 'Both', items: [{ contentId: mediaId, durationSeconds: 3600 }, { contentId: sceneId }] });
  const start = args => owned(startPlayer({ display: screen.display, server: server.url, state, renderer: 'cpu', args }));
  let player = start([]);
  const { id } = await server.call('POST', '/v1/displays/pair', { code: await player.pairingCode(), name: 'Player', contentId });
  const display = () => server.call('GET', `/v1/displays/${id}`);
  const reports = words => until(`a report of "${words}"`, async () => JSON.stringify(await display()).includes(words), PATIENCE);
  await becomes(screen.grab, YELLOW);
  await reports('apt install chromium');
  assert.deepEqual([(await display()).capabilities.webSnapshots, site.asked], [false, []]);

  await player.stop();
  player = start(['--chromium', chromiumPath()]);
  await becomes(screen.grab, RED);
  assert.equal((await display()).capabilities.webSnapshots, true);
  site.html = colored(BLUE);
  await server.call('POST', `/v1/web-links/${mediaId}/refresh`, {});
  await becomes(screen.grab, BLUE);

  site.html = null;
  await player.stop();
  start(['--chromium', chromiumPath()]);
  await reports('stays as it last was');
  await becomes(screen.grab, BLUE);
  assert.equal((await readdir(join(state, 'pages'))).length, 1);
});
