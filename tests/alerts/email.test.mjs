// Notifications as a real SMTP server receives them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startServer } from '../support/server.mjs';
import { until } from '../support/wait.mjs';
import { certify, PASSWORD, SENDER, startAlerting, startRelay } from './rig.mjs';

const CASES = [
  ['goes by STARTTLS, with a password', { mode: 'starttls' }],
  ['goes by TLS, with a password', { mode: 'tls', relay: { secure: true } }],
  ['fails with the wrong password', { mode: 'starttls', password: 'wrong horse', error: /535.*Wrong password/ }],
  ['fails at a relay that is not trusted', { mode: 'starttls', isTrusted: false, error: /invalid peer certificate/ }],
  [
    'is not sent in the clear when the relay lacks STARTTLS',
    { mode: 'starttls', relay: { disabledCommands: ['STARTTLS'], allowInsecureAuth: true }, error: /STARTTLS/ },
  ],
];

for (const [what, { mode, relay, password = PASSWORD, isTrusted = true, error }] of CASES) {
  test(`a test email ${what}`, async t => {
    const { tls, authority } = certify(t);
    const { letters, args } = await startRelay(t, { ...tls, ...relay });
    const variables = [`PLACARD_SMTP_PASSWORD=${password}`, `SSL_CERT_FILE=${isTrusted ? authority : certify(t).authority}`];
    const server = await startAlerting(t, [...args, '--smtp-tls', mode], variables);
    const rule = await server.call('POST', '/v1/notification-rules', { emails: ['ops@example.org'] });
    const delivery = await server.call('POST', `/v1/notification-rules/${rule.id}/test`);

    assert.equal(delivery.status, error ? 'failed' : 'delivered', delivery.error);
    assert.match(delivery.error ?? '', error ?? /^$/);
    assert.doesNotMatch(JSON.stringify(delivery), /horse/);
    const got = letters.map(({ subject, from, secure }) => [subject, from.address, secure]);
    assert.deepEqual(got, error ? [] : [['[Placard] Test notification', SENDER, true]]);
  });
}

test('a name stays text in an email, and an unknown recipient does not stop the others', async t => {
  const { letters, args } = await startRelay(t, { authOptional: true });
  const server = await startAlerting(t, args);
  await server.call('POST', '/v1/notification-rules', { emails: ['nobody@example.org', 'ops@example.org'], minSeverity: 'info' });
  const display = await server.call('POST', '/v1/web-displays', { name: 'TV' });
  const name = 'Café <b>東京</b> =?utf-8?q?decoded?= x\r\nBcc: thief@example.org\r\n.\r\n';
  const group = await server.call('POST', '/v1/groups', { name, displayIds: [display.id] });
  await server.call('DELETE', `/v1/displays/${display.id}`);

  const letter = await until('the email', () => letters[0]);
  assert.deepEqual([letter.recipients, letter.bcc, letter.html], [['ops@example.org'], undefined, undefined]);
  assert.equal(letter.subject.replaceAll('\u200b', ''), `[Placard] The group "${group.name.replace(/ +/g, ' ')}" is empty`);
  assert.ok(letter.text.includes(`- The group "${group.name}" is empty.`), letter.text);
});

test('a server with a relay and no sender does not start', async t => {
  const { args } = await startRelay(t);
  await assert.rejects(startServer({ args: args.slice(0, 2) }), /--smtp-relay needs --smtp-from/);
});
