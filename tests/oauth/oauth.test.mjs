// The official SDK and a real browser, from the address alone to a tool call.
import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { request } from 'node:http';
import { after, before, test } from 'node:test';
import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { ClientCredentialsProvider, PrivateKeyJwtProvider } from '@modelcontextprotocol/sdk/client/auth-extensions.js';
import { launchBrowser } from '../support/browser.mjs';
import { setUpOwner, signIn } from '../support/people.mjs';
import { startServer } from '../support/server.mjs';
import { beginConnecting, call, connect, listen } from './rig.mjs';

let server, owner, browser;

before(async () => {
  [server, browser] = await Promise.all([startServer(), launchBrowser()]);
  owner = await setUpOwner(server);
});

after(() => Promise.all([server?.close(), browser?.close()]));

/** Opens the consent page in a browser that has to sign in first. */
async function openConsent(t, url, person = owner) {
  const page = await browser.newPage();
  t.after(() => page.close());
  page.setDefaultTimeout(120_000);
  await page.goto(url);
  await signIn(page, person);
  return page;
}

/** Presses Allow, and gives the address that the browser then asks for. */
async function allow(page, callback) {
  const returning = page.waitForRequest(sent => sent.url().startsWith(callback));
  await page.getByRole('button', { name: 'Allow' }).click({ noWaitAfter: true });
  return (await returning).url();
}

test('the SDK connects with one area switched off, and is refused in just that area', async t => {
  const callback = `${await listen(t, (_, response) => response.end('Connected'))}/callback`;
  const { consentUrl, kept, finish } = await beginConnecting(t, `${server.url}/mcp`, callback);
  const page = await openConsent(t, consentUrl);
  assert.equal(await page.getByRole('heading').innerText(), 'Connect Sign Helper to Placard?');
  assert.equal(await page.getByRole('switch', { checked: true }).count(), 5);
  await page.getByRole('switch', { name: /^Media/ }).uncheck();
  await page.getByRole('radio', { name: /^Manage/ }).check();
  const client = await finish(await allow(page, callback));

  const refusal = await call(client, 'list_media');
  assert.equal(refusal.error, 'permission_denied');
  assert.match(refusal.hint, /"Media" switched on/);
  for (const tool of ['list_scenes', 'list_playlists', 'list_displays', 'get_hygiene']) {
    assert.equal((await call(client, tool)).error, undefined, tool);
  }
  assert.equal((await call(client, 'create_location', { name: 'Hall', confirm: true })).status, 'executed');
  const asked = new URL(consentUrl).searchParams.get('scope').split(' ');
  const withheld = asked.filter(scope => !kept.tokens.scope.split(' ').includes(scope));
  assert.deepEqual(withheld, asked.filter(scope => /^(media|data)\./.test(scope)));

  // With its access token gone, the SDK refreshes by itself.
  const first = kept.tokens;
  const body = new URLSearchParams({ client_id: kept.client.client_id, token: first.access_token });
  await fetch(`${server.url}/oauth/revoke`, { method: 'POST', body });
  assert.equal((await call(client, 'whoami')).level, 'manage');
  assert.notEqual(kept.tokens.refresh_token, first.refresh_token);

  await page.waitForURL(url => url.href.startsWith(callback));
  await page.goto(`${server.url}/apps`);
  const row = page.getByRole('row', { name: /Sign Helper.*Olive Owner/ });
  await row.getByText('Disconnect', { exact: true }).click();
  await row.getByRole('button', { name: 'Yes, disconnect' }).click();
  await page.getByRole('status').waitFor();
  await assert.rejects(call(client, 'whoami'), UnauthorizedError);
});

test("the page's policy lets the browser return to an app's own scheme, and be sent on from a callback", async t => {
  const cursor = 'cursor://anysphere.cursor-mcp/oauth/callback';
  const native = await beginConnecting(t, `${server.url}/mcp`, cursor);
  const page = await openConsent(t, native.consentUrl);
  const client = await native.finish(await allow(page, cursor));
  assert.equal((await call(client, 'whoami')).level, 'read');

  const thanks = await listen(t, (_, response) => response.end('Thank you'));
  const callback = await listen(t, (_, response) => response.writeHead(302, { location: thanks }).end());
  const onward = await openConsent(t, (await beginConnecting(t, `${server.url}/mcp`, callback)).consentUrl);
  await allow(onward, callback);
  await onward.getByText('Thank you').waitFor();
});

test('behind a proxy that passes on nothing but a sub-path, the SDK still finds its way', async t => {
  const proxy = await listen(t, (incoming, response) => {
    if (!incoming.url.startsWith('/signs/')) return response.writeHead(404).end();
    const { method, headers } = incoming;
    const passed = request(below.url + incoming.url.slice('/signs'.length), { method, headers }, answer => {
      answer.on('error', () => response.destroy()).pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(passed.on('error', () => response.destroy()));
  });
  const below = await startServer({ args: ['--public-url', `${proxy}/signs`] });
  t.after(() => below.close());
  const [person, callback] = [await setUpOwner(below), await listen(t, (_, response) => response.end())];
  const { id } = await below.call('POST', '/v1/locations', { name: 'Warehouse' });
  const locations = Array.from({ length: 999 }, (_, number) => ({ externalId: `${number}`, name: `Store ${number}` }));
  await below.call('POST', '/v1/locations/import', { locations });

  const { consentUrl, finish } = await beginConnecting(t, `${proxy}/signs/mcp`, callback);
  const page = await openConsent(t, consentUrl, person);
  await page.getByRole('searchbox').fill('ware');
  await page.keyboard.press('Enter');
  await page.locator('option:checked', { hasText: 'Warehouse' }).waitFor({ state: 'attached' });
  const { items } = await call(await finish(await allow(page, callback)), 'list_locations');
  assert.deepEqual(items.map(location => location.id), [id]);
});

test("the SDK's service clients get in with a secret, or with an RSA or an EC key", async t => {
  const create = more => server.call('POST', '/v1/service-clients', { name: 'Nightly', level: 'propose', ...more });
  const providers = [new ClientCredentialsProvider({ ...(await create()), expectedIssuer: server.url })];
  for (const [algorithm, type] of [['RS256', 'rsa'], ['PS256', 'rsa'], ['ES256', 'ec']]) {
    const pair = generateKeyPairSync(type, { modulusLength: 2048, namedCurve: 'P-256' });
    const [publicKey, privateKey] = [pair.publicKey, pair.privateKey].map(key => key.export({ format: 'jwk' }));
    const { clientId } = await create({ jwks: { keys: [publicKey] } });
    providers.push(new PrivateKeyJwtProvider({ clientId, privateKey, algorithm, expectedIssuer: server.url }));
  }
  for (const provider of providers) {
    assert.equal((await call(await connect(t, `${server.url}/mcp`, provider), 'whoami')).level, 'propose');
  }
});
