// A web display left to itself: without its server, without storage, and with nobody to keep its screen awake.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { becomesAlike } from '../support/pictures.mjs';
import { until } from '../support/wait.mjs';
import { BLUE, GREEN, RED, cutOff, grab, onLan, plain, rig, storage, turns, widget } from './rig.mjs';

const site = rig();

test('with a service worker it reloads while the server is down, and catches up when that is back', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  const preview = await site.preview(plain(RED));
  const page = await site.open(connectionUrl);
  await site.stored(id, page);
  await site.withoutServer(page, async () => {
    await page.reload();
    await becomesAlike(() => grab(page), preview, 'the page with no server');
  });
  await site.assign(id, await site.publish(plain(GREEN)));
  await turns(page, GREEN);
});

test('on plain HTTP it starts from storage while the server does not answer', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  const page = await site.open(onLan(connectionUrl));
  assert.equal(await page.evaluate(() => isSecureContext), false);
  await site.stored(id, page);
  await cutOff(page);
  await page.reload();
  await becomesAlike(() => grab(page), await site.preview(plain(RED)), 'the page from storage');
});

test('a file that does not arrive leaves the last picture up, is reported, and is tried again', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  const page = await site.open(onLan(connectionUrl));
  await turns(page, RED);
  await page.route('**/blobs/*', route => route.fulfill({ status: 502 }));
  await site.assign(id, await site.publish(plain(BLUE, { widgets: [widget('text', [300, 10, 200, 60], { content: 'New' })] })));
  assert.match(await site.fault(id), /cannot be shown: the server answered 502/);
  await turns(page, RED);

  await page.unroute('**/blobs/*');
  await turns(page, BLUE);
  await until('the fault to end', async () => (await site.details(id)).diagnosis.cause === 'none');
});

test('a stored file that is cut short or gone is fetched again', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  const page = await site.open(onLan(connectionUrl));
  for (const isCut of [true, false]) {
    await site.stored(id, page);
    await page.evaluate(async isCut => {
      const result = request => new Promise(resolve => (request.onsuccess = () => resolve(request.result)));
      const blobs = (await result(indexedDB.open('placard'))).transaction('blobs', 'readwrite').objectStore('blobs');
      for (const hash of await result(blobs.getAllKeys())) await result(isCut ? blobs.put(new Blob(['short']), hash) : blobs.delete(hash));
    }, isCut);
    await page.reload();
    await becomesAlike(() => grab(page), await site.preview(plain(RED)), 'the page with its file restored');
  }
});

test('a browser that forbids storage plays, and keeps its display across a reload', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  const forbid = () => {
    const get = () => {
      throw new DOMException('Access is denied.', 'SecurityError');
    };
    for (const name of ['localStorage', 'indexedDB']) Object.defineProperty(window, name, { get });
  };
  const page = await site.open(onLan(connectionUrl), { prepare: page => page.addInitScript(forbid) });
  await turns(page, RED);
  // With the link gone, only the secret can bring the display back.
  await site.call('POST', `/v1/web-displays/${id}/links`, {});
  await page.reload();
  await turns(page, RED);
});

test('a program that does not fit in storage plays, and the one before it does not come back', async () => {
  const { id, connectionUrl } = await site.display(plain(RED));
  const page = await site.open(onLan(connectionUrl));
  await site.stored(id, page);
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = function () {
      this.transaction.abort();
    };
  });
  await site.assign(id, await site.publish(plain(GREEN)));
  await turns(page, GREEN);
  await until('the old files to be gone', async () => (await storage(page)).files.length === 0);
});

test('it holds a wake lock where there is one', async () => {
  const { connectionUrl } = await site.display(plain(RED));
  const watchLocks = () => {
    const request = WakeLock.prototype.request;
    WakeLock.prototype.request = async function (type) {
      return (window.lock = await request.call(this, type));
    };
  };
  const prepare = async page => {
    await page.context().grantPermissions(['screen-wake-lock']);
    await page.addInitScript(watchLocks);
  };
  const page = await site.open(connectionUrl, { prepare });
  await until('a wake lock', () => page.evaluate(() => window.lock?.type === 'screen' && !window.lock.released));
  assert.equal(await page.locator('video').count(), 0);
});

test('on plain HTTP a video behind the picture keeps the screen awake', async () => {
  const { connectionUrl } = await site.display(plain(RED));
  const page = await site.open(onLan(connectionUrl));
  await until('a video to play', () => page.$eval('video', video => video.loop && !video.paused && video.currentTime > 0));
  await becomesAlike(() => grab(page), await site.preview(plain(RED)), 'the page over its video');
});
