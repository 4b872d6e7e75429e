// A real player is killed and comes back, and every kind of receiver is told.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { Webhook } from 'standardwebhooks';
import { startPlayer } from '../support/player.mjs';
import { until } from '../support/wait.mjs';
import { startXvfb } from '../support/xvfb.mjs';
import { certify, startAlerting, startReceiver, startRelay } from './rig.mjs';

test('a killed player is told by email, webhook and MCP event, and so is its return', async t => {
  const { tls, authority } = certify(t);
  const [{ letters, args }, { posts, url }] = [await startRelay(t, { authOptional: true }), await startReceiver(t, tls)];
  const server = await startAlerting(t, [...args, '--trust-authority', authority]);
  const [screen, state] = [await startXvfb({ width: 320, height: 180 }), mkdtempSync(join(tmpdir(), 'placard-state-'))];
  const start = () => startPlayer({ display: screen.display, server: server.url, state, renderer: 'cpu' });
  let player = start();
  t.after(async () => {
    await player.stop();
    await screen.stop();
    rmSync(state, { recursive: true });
  });
  const location = await server.call('POST', '/v1/locations', { name: 'Head office' });
  const pairing = { code: await player.pairingCode(), name: 'Lobby', locationId: location.id };
  const display = await server.call('POST', '/v1/displays/pair', pairing);
  await until('the player to check in', async () => (await server.call('GET', `/v1/displays/${display.id}`)).capabilities);

  await server.call('POST', '/v1/notification-rules', { emails: ['ops@example.org'] });
  const secrets = {
    '/rule': (await server.call('POST', '/v1/notification-rules', { url: `${url}/rule` })).secret,
    '/webhook': (await server.call('POST', '/v1/webhooks', { url: `${url}/webhook` })).secret,
    '/mcp': `whsec_${randomBytes(32).toString('base64')}`,
  };
  const client = new Client({ name: 'subscriber', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${server.key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit }));
  t.after(() => client.close());
  const delivery = { mode: 'webhook', url: `${url}/mcp`, secret: secrets['/mcp'] };
  const params = { name: 'display.offline', arguments: { displayId: display.id }, delivery };
  await client.request({ method: 'events/subscribe', params }, ResultSchema);
  const verified = path =>
    posts.filter(post => post.path === path).map(({ body, headers }) => new Webhook(secrets[path]).verify(body, headers));

  await player.stop('SIGKILL');
  await until('the first email', () => letters[0], { timeoutMs: 120_000 });
  player = start();
  await until('the recovery', () => letters[1] && verified('/rule')[1] && verified('/webhook')[3]);

  const subjects = [
    '[Placard] The display "Lobby" is offline at "Head office"',
    '[Placard] Cleared: the display "Lobby" (offline) at "Head office"',
  ];
  assert.deepEqual(letters.map(letter => letter.subject), subjects);
  assert.match(letters[0].text, new RegExp(`is offline\\.\\s+At "Head office"\\. Since .* \\d\\d:\\d\\d\\. ${display.id}`));
  assert.deepEqual(verified('/rule').map(message => message.data.subject), subjects);
  const types = verified('/webhook').map(event => event.type);
  assert.deepEqual(types.sort(), ['alert.closed', 'alert.opened', 'display.offline', 'display.online']);
  const [challenge, event, ...more] = verified('/mcp');
  assert.deepEqual([challenge.type, event.name, event.data.displayId, more], ['verification', params.name, display.id, []]);
  const { body, headers } = posts.find(post => post.path === '/webhook');
  assert.throws(() => new Webhook(secrets['/webhook']).verify(body.replace('dsp_', 'dsp-'), headers), /signature/);
});
