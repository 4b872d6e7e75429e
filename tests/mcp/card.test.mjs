// The MCP Apps card, in Chromium under the official host bridge. $CARD_SHOTS names a folder for a picture of each.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { launchBrowser, openScreen } from '../support/browser.mjs';
import { pictureFile, upload } from '../support/media.mjs';
import { decodePng, isNear, pixelOf } from '../support/pictures.mjs';
import { startServer } from '../support/server.mjs';
import { until } from '../support/wait.mjs';
import { showCard } from './host.mjs';

const [RED, BLUE] = [[200, 30, 30], [30, 60, 200]];
const NAME = '<img src=x onerror=alert(1)> & "Café" </script>';

let server, browser, client, sceneId;

function sign(color) {
  const word = { widgetType: 'text', frame: { x: 40, y: 20, w: 560, h: 100 }, config: { content: 'Good morning' } };
  return { canvas: { width: 640, height: 360, backgroundColor: `rgb(${color})` }, widgets: [word] };
}

before(async () => {
  [server, browser] = await Promise.all([startServer(), launchBrowser()]);
  client = new Client({ name: 'host', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${server.key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit }));
  ({ id: sceneId } = await server.call('POST', '/v1/scenes', { name: NAME, document: sign(RED) }));
  await server.call('POST', `/v1/scenes/${sceneId}/publish`);
});
after(() => Promise.all([client?.close(), browser?.close(), server?.close()]));

/** Shows a card for `look` to check, and then makes sure that it fits its frame and that nothing went wrong. */
async function withCard(tool, input, options, look) {
  const card = await showCard(browser, client, tool, input, options);
  card.page.setDefaultTimeout(60_000);
  await look({ ...card, says: text => card.frame.getByText(text).first().waitFor() });
  const fits = ({ scrollWidth, scrollHeight }) => scrollWidth <= innerWidth && scrollHeight <= innerHeight;
  await until('the frame to fit the card', () => card.frame.locator('html').evaluate(fits));
  assert.equal(await card.frame.locator('img[src=x]').count(), 0);
  assert.deepEqual(card.complaints, []);
  const { CARD_SHOTS } = process.env;
  if (CARD_SHOTS) await card.page.locator('iframe').screenshot({ path: join(CARD_SHOTS, `${Date.now()}-${tool}.png`) });
  await card.page.close();
}

function turns(locator, color) {
  return until(`a picture of ${color}`, async () => {
    const picture = decodePng(await locator.screenshot());
    return isNear(pixelOf(picture, picture.width >> 1, Math.floor(picture.height * 0.8)), color, 12);
  });
}

test('a display is shown with its real screenshot, and a button takes a new one', async () => {
  const { id: displayId, connectionUrl } = await server.call('POST', '/v1/web-displays', { name: NAME, contentId: sceneId });
  await withCard('get_display', { displayId }, {}, async ({ frame, says, html }) => {
    await says('No screenshot yet.');
    await says('not connected');
    assert.equal(await frame.locator('h1').textContent(), NAME);
    assert.ok(!html.includes(server.key) && !html.includes(server.url));
  });

  const screen = await openScreen(browser, connectionUrl);
  await until('the display to be online', async () => (await server.call('GET', `/v1/displays/${displayId}`)).status === 'online');
  await withCard('capture_screenshot', { displayId }, { theme: 'dark' }, async ({ frame, says }) => {
    await says(NAME);
    await turns(frame.locator('figure img'), RED);
    const { id: contentId } = await server.call('POST', '/v1/scenes', { name: 'Blue', document: sign(BLUE) });
    await server.call('POST', `/v1/scenes/${contentId}/publish`);
    await server.call('POST', '/v1/programs', { displayId, contentId });
    await frame.getByRole('button', { name: 'Take a new screenshot' }).click();
    await turns(frame.locator('figure img'), BLUE);
    await says('The default "Blue"');
  });
  await screen.context().close();
  await withCard('render_display', { displayId }, {}, ({ says }) => says('Drawn by the server'));
});

test('a scene is shown with its picture, and with a draft that is not yet published', async () => {
  await server.call('PUT', `/v1/scenes/${sceneId}`, { document: sign(BLUE), expectedVersion: 1 });
  await withCard('get_scene', { sceneId }, { width: 340 }, async ({ frame, says }) => {
    await turns(frame.locator('figure img'), RED);
    await says('Published, version 1');
    await says('Version 2');
  });
  await withCard('render_scene', { sceneId, draft: true }, {}, async ({ frame, says }) => {
    await turns(frame.locator('figure img'), BLUE);
    await says('Draft, version 2');
    await says(NAME);
  });
});

test('a playlist is shown with a thumbnail and a length for each item', async () => {
  const items = [{ contentId: sceneId }, { contentId: await upload(server, 'Sky.png', await pictureFile(BLUE)), durationSeconds: 75 }];
  await server.call('POST', '/v1/playlists', { name: 'Another', items });
  await withCard('create_playlist', { name: NAME, items }, {}, ({ says }) => says('nothing has changed'));
  await withCard('create_playlist', { name: NAME, items, confirm: true }, {}, async ({ frame, says }) => {
    await turns(frame.locator('li img').nth(0), RED);
    await turns(frame.locator('li img').nth(1), BLUE);
    await says('1:15 min');
  });
  await withCard('list_playlists', {}, {}, async ({ frame, says }) => {
    await frame.getByRole('button', { name: 'Another' }).click();
    await says('Sky');
    await frame.getByRole('button', { name: 'All playlists' }).click();
    await frame.getByRole('button', { name: NAME }).waitFor();
  });
});

test('a host that relays no calls still gets the result, its colours and an answer to its goodbye', async () => {
  const document = sign(BLUE);
  document.widgets[0].frame.x = 900;
  await withCard('render_scene', { document }, { relaysCalls: false }, async ({ frame, says, bridge, calls }) => {
    await turns(frame.locator('figure img'), BLUE);
    await says('past the right edge');
    await bridge.sendHostContextChange({ theme: 'dark', styles: { variables: { '--color-background-primary': 'rgb(1, 2, 3)' } } });
    await until('the colour', () => frame.locator('body').evaluate(body => getComputedStyle(body).backgroundColor === 'rgb(1, 2, 3)'));
    await bridge.teardownResource({});
    assert.deepEqual(calls, []);
  });
});

test('a failure is shown in its own words', async () => {
  await withCard('get_display', { displayId: '<b>dsp</b>' }, {}, ({ says }) => says('There is no display <b>dsp</b>.'));
});
