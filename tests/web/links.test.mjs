// How a browser becomes a display, stays one, and stops being one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../support/wait.mjs';
import { BLUE, GREEN, RED, onLan, pairingCode, plain, rig, storage, turns } from './rig.mjs';

const site = rig();
const status = async id => (await site.details(id)).status;

test('the first browser takes the display, in any letter case, and keeps it across reloads', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  assert.equal((await fetch(connectionUrl)).status, 200);
  assert.equal(await status(id), 'not_connected');

  const page = await site.open(onLan(connectionUrl).toUpperCase());
  await turns(page, RED);
  assert.equal(await status(id), 'online');
  await page.reload();
  await page.goto(onLan(connectionUrl).toLowerCase());
  await site.assign(id, await site.publish(plain(GREEN)));
  await turns(page, GREEN);
});

test('a link that is taken shows a code, which pairs that browser as another display', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  const first = await site.open(connectionUrl);
  await turns(first, RED);
  const second = await site.open(connectionUrl);
  const code = await pairingCode(second);
  assert.match(await second.innerText('body'), /in use on another screen/);

  await site.call('POST', '/v1/displays/pair', { code, name: 'Second', contentId: await site.publish(plain(BLUE)) });
  await turns(second, BLUE);
  await site.assign(id, await site.publish(plain(GREEN)));
  await turns(first, GREEN);
});

test('a mail scanner that runs the page and leaves does not use the link up', async () => {
  const { connectionUrl } = await site.display(plain(RED));
  const scanner = await site.open(connectionUrl);
  await turns(scanner, RED);
  await scanner.context().close();
  await turns(await site.open(connectionUrl), RED);
});

test('a browser whose first reply is lost still gets the display', async () => {
  const { connectionUrl } = await site.display(plain(RED));
  let lostStatus;
  const loseReply = async route => {
    lostStatus = (await route.fetch()).status();
    await route.abort();
  };
  await turns(await site.open(connectionUrl, { prepare: page => page.route('**/check-in', loseReply, { times: 1 }) }), RED);
  assert.equal(lostStatus, 200);
});

test('a new link hands the display over once it is opened', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  const old = await site.open(connectionUrl);
  await turns(old, RED);
  const link = await site.call('POST', `/v1/web-displays/${id}/links`, {});
  await site.assign(id, await site.publish(plain(GREEN)));
  await turns(old, GREEN);

  await turns(await site.open(link.connectionUrl), GREEN);
  await pairingCode(old);
  await old.reload();
  await pairingCode(old);
});

test('a reusable link goes to whoever opened it last', async () => {
  const { connectionUrl } = await site.display(plain(RED), { reusable: true });
  const first = await site.open(connectionUrl);
  await turns(first, RED);
  await turns(await site.open(connectionUrl), RED);
  await pairingCode(first);
});

test('/d shows a pairing code, and stays paired across a reload', async () => {
  const page = await site.open(`${site.server.url}/d`);
  const code = await pairingCode(page);
  assert.match(code, /^[A-Z0-9]{6}$/);
  assert.doesNotMatch(await page.innerText('body'), /in use on another screen/);
  const guide = await site.open(`http://${await page.textContent('#address')}`);
  assert.match(await guide.innerText('body'), new RegExp(`with code ${code}`));

  const { id, kind } = await site.call('POST', '/v1/displays/pair', { code, name: 'Lobby', contentId: await site.publish(plain(RED)) });
  assert.equal(kind, 'web');
  await turns(page, RED);
  await page.reload();
  await site.assign(id, await site.publish(plain(GREEN)));
  await turns(page, GREEN);
});

test('deleting a display cuts its browser off, and leaves none of its content there', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  const page = await site.open(connectionUrl);
  await turns(page, RED);
  await site.stored(id, page);
  await site.call('DELETE', `/v1/web-displays/${id}`);
  await pairingCode(page);
  assert.equal(await page.locator('img').count(), 0);
  await until('the files to be gone', async () => (await storage(page)).files.length === 0);
  await pairingCode(await site.open(connectionUrl));
});
