// Uploads to the real server program: very large ones, a full disk, a kill in mid-conversion, and the upload page.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import test from 'node:test';
import { launchBrowser, openScreen } from '../support/browser.mjs';
import { startServer } from '../support/server.mjs';
import { until } from '../support/wait.mjs';

const MEBIBYTE = 1 << 20;

async function serving(t, options) {
  const server = await startServer(options);
  t.after(() => server.close());
  return server;
}

/** A file made by FFmpeg, in the server's folder so that it goes with that. */
function made(server, name, options) {
  const path = join(server.data, name);
  execFileSync('ffmpeg', ['-v', 'error', '-f', 'lavfi', ...options.split(' '), path]);
  return readFileSync(path);
}

/** Uploads an MP4 with so many mebibytes of padding, which is never in memory all at once. */
function uploadPadded(server, clip, mebibytes) {
  const box = Buffer.from('....free');
  box.writeUInt32BE(box.length + mebibytes * MEBIBYTE);
  const pieces = [clip, box, ...Array(mebibytes).fill(Buffer.alloc(MEBIBYTE))];
  return new Promise((resolve, reject) => {
    const call = request(`${server.url}/v1/media?name=Long`, { method: 'POST', headers: { authorization: `Bearer ${server.key}` } });
    call.on('response', response => resolve(json(response)));
    pipeline(pieces, call).catch(reject);
  });
}

const peakBytes = server => 1024 * /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${server.process.pid}/status`))[1];

const ready = (server, id) =>
  until('the conversion', async () => {
    const item = await server.call('GET', `/v1/media/${id}?waitSeconds=5`);
    return item.state !== 'processing' && item;
  }, { timeoutMs: 300_000 });

/** The command lines of the processes that name a file in this folder. */
function workingIn(folder) {
  const read = pid => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  return readdirSync('/proc').filter(name => /^\d+$/.test(name)).map(read).filter(line => line.includes(`${folder}/blobs`));
}

test("a 2 GB upload, and its download, leave the server's memory flat", async t => {
  const server = await serving(t);
  const clip = made(server, 'clip.mp4', '-i color=s=64x48:d=1');
  await ready(server, (await uploadPadded(server, clip, 8)).id);
  const before = peakBytes(server);

  const item = await ready(server, (await uploadPadded(server, clip, 2048)).id);
  assert.deepEqual([item.state, item.durationMs, item.bytes], ['ready', 1000, clip.length + 8 + 2048 * MEBIBYTE]);
  let downloaded = 0;
  for await (const piece of (await server.request('GET', `/v1/media/${item.id}/file`)).body) downloaded += piece.length;
  assert.equal(downloaded, item.bytes);
  const growth = (peakBytes(server) - before) / MEBIBYTE;
  t.diagnostic(`peak memory grew by ${growth.toFixed(1)} MiB`);
  assert.ok(growth < 32, `peak memory grew by ${growth} MiB`);
});

test('an upload that the disk has no room for is 507, and leaves no part of itself', async t => {
  // A limit on the size of files fails a write as a full disk does, and needs no rights. The shell passes both on.
  const server = await serving(t, { wrapper: ['bash', '-c', 'trap "" XFSZ; ulimit -f 16384; exec "$@"', '-'] });
  const clip = made(server, 'clip.mp4', '-i color=s=64x48:d=1');
  const problem = await uploadPadded(server, clip, 64);
  assert.deepEqual([problem.status, problem.code], [507, 'insufficient_storage']);
  assert.deepEqual(readdirSync(join(server.data, 'blobs'), { recursive: true }), ['incoming']);
  assert.equal((await server.call('GET', '/v1/media')).total, 0);
  assert.equal((await ready(server, (await uploadPadded(server, clip, 1)).id)).state, 'ready');
});

test('a conversion reports progress, ends with a killed server, and is done after the restart', async t => {
  const server = await serving(t);
  made(server, 'clip.avi', '-i testsrc2=s=1280x720:r=30:d=2 -c:v mpeg4');
  execFileSync('ffmpeg', ['-v', 'error', '-stream_loop', '14', '-i', 'clip.avi', '-c', 'copy', 'long.avi'], { cwd: server.data });
  server.request('POST', '/v1/media?name=Long', readFileSync(join(server.data, 'long.avi'))).catch(() => {});
  const { id } = await until('progress', async () => (await server.call('GET', '/v1/media')).items.find(item => item.progress > 0));

  // Stopped, the converter cannot end by finishing its work.
  const encoder = execFileSync('pgrep', ['-f', `^[^ ]*ffmpeg .*${server.data}/blobs`]).toString().trim().split('\n');
  encoder.forEach(pid => process.kill(Number(pid), 'SIGSTOP'));
  const photo = await server.call('POST', '/v1/media?name=Photo', made(server, 'photo.png', '-i color=s=64x48 -frames:v 1'));
  assert.equal((await ready(server, photo.id)).state, 'ready');
  await server.stop('SIGKILL');
  await until('the converter to end', () => workingIn(server.data).length === 0);

  await server.start();
  const item = await ready(server, id);
  assert.deepEqual([item.state, item.durationMs, item.progress], ['ready', 30_000, undefined]);
  await until('its scratch files to go', () => readdirSync(join(server.data, 'blobs/incoming')).length === 0);
});

test('an upload link is a page on a phone, which explains a wrong file and takes the right one', async t => {
  const [server, browser] = await Promise.all([serving(t), launchBrowser()]);
  t.after(() => browser.close());
  const { mediaId, uploadUrl } = await server.call('POST', '/v1/media/upload-urls', { name: '<i>Team</i> photo' });
  const page = await openScreen(browser, uploadUrl, { viewport: { width: 390, height: 760 }, isMobile: true });
  assert.equal(await page.textContent('h1'), '<i>Team</i> photo');

  await page.setInputFiles('input', { name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('Dear all') });
  await page.getByText('Not stored').waitFor();
  const buffer = made(server, 'photo.jpg', '-i color=s=64x48 -frames:v 1');
  await page.setInputFiles('input', { name: 'IMG 1.jpg', mimeType: 'image/jpeg', buffer });
  await page.getByText('IMG 1.jpg has arrived. You can close').waitFor();
  assert.equal((await ready(server, mediaId)).width, 64);

  await page.reload();
  assert.match(await page.textContent('h1'), /has been used/);
  assert.equal(await page.getByText('Choose a file').isVisible(), false);
});
