// A mail server, a receiver of webhooks and a certificate authority, all on this machine and gone with their test.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { startServer } from '../support/server.mjs';

export const SENDER = 'signs@example.org';
export const PASSWORD = 'correct horse';

/** A key and certificate for 127.0.0.1, and the file of the authority that signed it. */
export function certify(t) {
  const folder = mkdtempSync(join(tmpdir(), 'placard-authority-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const leaf = ' -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE';
  for (const [name, more] of Object.entries({ ca: '', leaf })) {
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name}`;
    execFileSync('openssl', `${request} -keyout ${name}.key -out ${name}.pem${more}`.split(' '), { cwd: folder, stdio: 'pipe' });
  }
  const [key, cert] = ['leaf.key', 'leaf.pem'].map(name => readFileSync(join(folder, name)));
  return { tls: { key, cert }, authority: join(folder, 'ca.pem') };
}

/** An SMTP server, and the options that lead to it. It knows no `nobody@`. `options` go to `smtp-server`. */
export async function startRelay(t, options) {
  const letters = [];
  const relay = new SMTPServer({
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth: ({ username, password }, _, done) =>
      username === SENDER && password === PASSWORD ? done(null, { user: username }) : done(new Error('Wrong password')),
    onRcptTo: ({ address }, _, done) => done(address.startsWith('nobody@') ? new Error('No such user') : null),
    async onData(stream, { envelope, secure }, done) {
      const raw = await text(stream);
      letters.push({ ...(await PostalMime.parse(raw)), raw, secure, recipients: envelope.rcptTo.map(to => to.address) });
      done();
    },
    ...options,
  });
  // A client that distrusts the certificate hangs up, which the relay reports as an error.
  relay.on('error', () => {});
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  t.after(() => relay.close());
  const args = ['--smtp-relay', `127.0.0.1:${relay.server.address().port}`, '--smtp-from', `Placard <${SENDER}>`];
  return { letters, args };
}

/** Takes posts, with HTTPS if it is given a key and certificate, and echoes a challenge. */
export async function startReceiver(t, tls) {
  const posts = [];
  const receiver = (tls ? https : http).createServer({ ...tls }, async (request, response) => {
    const body = await text(request);
    posts.push({ path: request.url, headers: request.headers, body });
    response.end(JSON.stringify({ challenge: JSON.parse(body).challenge }));
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  t.after(() => (receiver.close(), receiver.closeAllConnections()));
  return { posts, url: `${tls ? 'https' : 'http'}://127.0.0.1:${receiver.address().port}` };
}

/** A server on which a condition must last for a second. `variables` are such as `NAME=value`. */
export async function startAlerting(t, args, variables = []) {
  const usual = ['--alert-after-seconds', '1', '--allow-fetch', '127.0.0.1/32'];
  const server = await startServer({ args: [...usual, ...args], wrapper: ['env', ...variables] });
  t.after(() => server.close());
  return server;
}
