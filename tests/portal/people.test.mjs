// Set-up, sign-in, invitations, keys and passkeys, in a real browser.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, before, test } from 'node:test';
import { launchBrowser } from '../support/browser.mjs';
import { PASSWORD, addPerson, signIn } from '../support/people.mjs';
import { binary, startServer } from '../support/server.mjs';

let browser, server, site;
/** What any page threw, or was kept from by its content security policy. */
const faults = [];

before(async () => {
  [browser, server] = await Promise.all([launchBrowser(), startServer()]);
  // Passkeys need a name, and the public URL needs the port that the first start picked.
  await server.stop();
  site = `http://localhost:${new URL(server.url).port}/signs`;
  server.args = ['--public-url', site];
  await server.start();
});

after(async () => {
  await browser?.close();
  await server?.close();
  assert.deepEqual(faults, []);
});

async function open(url, options) {
  const page = await (await browser.newContext(options)).newPage();
  page.setDefaultTimeout(120_000);
  page.on('pageerror', error => faults.push(error.message));
  page.on('console', message => message.text().includes('Content Security Policy') && faults.push(message.text()));
  await page.goto(url);
  return page;
}

const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const sees = (page, text) => page.getByText(text).first().waitFor();
const fill = async (page, fields) => {
  for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
};

async function signOut(page) {
  await page.locator('header summary').click();
  await press(page, 'Sign out');
  await page.waitForURL(`${site}/sign-in`);
}

test('the owner sets up, signs in again, and invites, promotes and removes a colleague', async () => {
  const owner = await open(await server.setupLink);
  await fill(owner, { Organization: 'Harbour Museum', 'Your name': 'Olive', Email: 'olive@example.org', Password: PASSWORD });
  await press(owner, 'Finish set-up');
  await owner.getByRole('heading', { name: 'Harbour Museum' }).waitFor();
  assert.equal(await owner.evaluate(() => document.cookie), '');
  await signOut(owner);

  await owner.goto(`${site}/people`);
  await signIn(owner, { email: 'Olive@example.org', password: PASSWORD });
  assert.equal(owner.url(), `${site}/people`);
  await fill(owner, { Email: 'eddie@example.org' });
  await press(owner, 'Create invitation');
  const eddie = await open(await owner.locator('.secret code').textContent());
  await fill(eddie, { 'Your name': 'Eddie', Password: PASSWORD });
  await press(eddie, 'Join');
  await sees(eddie, 'Your role is editor');
  assert.equal(await eddie.getByRole('link', { name: 'Keys' }).count(), 0);

  await owner.getByRole('link', { name: 'People' }).click();
  const row = owner.getByRole('row', { name: /Eddie/ });
  await row.getByLabel('Role of Eddie').selectOption('admin');
  await press(row, 'Save');
  await sees(owner, 'The role is changed.');
  await eddie.goto(`${site}/keys`);
  await fill(eddie, { Name: 'Menu script' });
  await eddie.getByLabel('Reports').uncheck();
  await press(eddie, 'Create key');
  const headers = { authorization: `Bearer ${await eddie.locator('.secret code').textContent()}` };
  const me = await (await fetch(`${server.url}/v1/me`, { headers })).json();
  assert.deepEqual([me.account.name, me.level, me.areas.length], ['Eddie', 'read', 4]);

  await row.locator('summary').click();
  await press(row, 'Yes, remove');
  await sees(owner, 'The account is removed.');
  assert.equal((await fetch(`${server.url}/v1/me`, { headers })).status, 401);
  await eddie.goto(site);
  assert.equal(eddie.url(), `${site}/sign-in`);
});

/** The account page of a person, in a browser that can hold passkeys. */
async function withAuthenticator(person) {
  const page = await open(`${site}/account`);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('WebAuthn.enable');
  const abilities = { hasResidentKey: true, hasUserVerification: true, isUserVerified: true };
  await devtools.send('WebAuthn.addVirtualAuthenticator', { options: { protocol: 'ctap2', transport: 'internal', ...abilities } });
  await signIn(page, person);
  return page;
}

test('a passkey is added, signs in once for each challenge, and stops when it is removed', async () => {
  const page = await withAuthenticator(await addPerson(server, 'viewer'));
  for (const [password, outcome] of [['wrong', 'not your current password'], [PASSWORD, 'The passkey is added.'], [PASSWORD, 'a passkey for you already']]) {
    await fill(page, { 'Name of the passkey': 'Laptop', 'Your password': password });
    await press(page, 'Add a passkey');
    await sees(page, outcome);
  }
  await signOut(page);

  await page.goto(`${site}/account`);
  const [answer] = await Promise.all([page.waitForRequest(`${site}/sign-in/passkey`), press(page, 'Use a passkey')]);
  await page.waitForURL(`${site}/account`);
  assert.doesNotMatch(await page.getByRole('row', { name: /Laptop/ }).textContent(), /never/);
  const again = await fetch(`${server.url}/sign-in/passkey`, { method: 'POST', body: answer.postData(), redirect: 'manual' });
  assert.equal(again.status, 400);

  await page.locator('main summary').click();
  await press(page, 'Yes, remove');
  await sees(page, 'The passkey is removed.');
  await signOut(page);
  await press(page, 'Use a passkey');
  await sees(page, 'That passkey was not accepted.');
  const { items } = await server.call('GET', '/v1/audit?query=passkey');
  assert.deepEqual(items.map(entry => entry.operation), ['remove_passkey', 'add_passkey']);
});

test('a reset leaves whoever held the sign-in before no passkey to come back with', async () => {
  const person = await addPerson(server, 'viewer', { email: 'taken@example.org' });
  const before = await withAuthenticator(person);
  await fill(before, { 'Name of the passkey': 'Spare', 'Your password': PASSWORD });
  await press(before, 'Add a passkey');
  await sees(before, 'The passkey is added.');

  const printed = execFileSync(binary('placard'), ['reset-password', person.email, '--data', server.data], { encoding: 'utf8' });
  const after = await open(/http\S+/.exec(printed)[0]);
  await fill(after, { 'New password': `Another ${PASSWORD}` });
  await press(after, 'Save and sign in');
  await after.waitForURL(`${site}/account?done=password`);
  await before.goto(`${site}/account`);
  await press(before, 'Use a passkey');
  await sees(before, 'That passkey was not accepted.');
});

test('no page is wider than a phone, however long a name is', async () => {
  const person = await addPerson(server, 'admin', { name: 'N'.repeat(200), email: `${'e'.repeat(60)}@example.org` });
  await server.call('POST', '/v1/keys', { name: 'K'.repeat(200), level: 'propose' });
  await server.call('POST', '/v1/invitations', { email: `${'i'.repeat(60)}@example.org`, role: 'viewer' });
  const page = await open(`${site}/sign-in`, { viewport: { width: 360, height: 720 } });
  await signIn(page, person);
  for (const path of ['', 'people', 'keys', 'account', 'sign-in']) {
    await page.goto(`${site}/${path}`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, path);
  }
});
