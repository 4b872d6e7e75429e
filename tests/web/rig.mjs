// One server and one headless Chromium for a file of tests, and the means to judge what a page shows.
import assert from 'node:assert/strict';
import { after, afterEach, before } from 'node:test';
import { connectAssistant } from '../support/assistant.mjs';
import { LAN_HOST, launchBrowser, openScreen } from '../support/browser.mjs';
import { VIDEO_TOLERANCE, frameNumber, isVideo, upload, videoFile } from '../support/media.mjs';
import { decodePng, isNear, pixelOf } from '../support/pictures.mjs';
import { startProxy } from '../support/proxy.mjs';
import { startServer } from '../support/server.mjs';
import { until } from '../support/wait.mjs';

export const SCREEN = { width: 640, height: 360 };
export const [RED, GREEN, BLUE, YELLOW, BLACK] = [[200, 30, 30], [30, 160, 60], [30, 60, 200], [220, 200, 40], [0, 0, 0]];
export const HOUR_MS = 3_600_000;

/** A widget with its frame as `[x, y, w, h]`. */
export function widget(widgetType, [x, y, w, h], config, rest) {
  return { widgetType, frame: { x, y, w, h }, config, ...rest };
}

/** A scene of one colour, with a word in its top left corner so that it has a file and a right way up. */
export function plain(color, { canvas = SCREEN, widgets = [], ...rest } = {}) {
  const word = widget('text', [10, 10, 200, 60], { content: 'Placard' });
  return { canvas: { ...canvas, backgroundColor: `rgb(${color})` }, widgets: [word, ...widgets], ...rest };
}

/** A time rule for a display in UTC, from and to so many milliseconds from now. */
export function ruleIn(fromMs, toMs) {
  const [from, to] = [fromMs, toMs].map(ms => new Date(Date.now() + ms).toISOString().slice(11, 19));
  return { from, to };
}

/** The same address as a TV on a LAN has it. */
export function onLan(url) {
  return url.replace('127.0.0.1', LAN_HOST);
}

/** What a page looks like. */
export async function grab(page) {
  return decodePng(await page.screenshot());
}

/** Waits until the middle of a page has a colour. */
export function turns(page, color) {
  return until(`the page to turn ${color}`, async () => {
    const picture = await grab(page);
    return isNear(pixelOf(picture, picture.width / 2, picture.height / 2), color);
  });
}

/** Whether a point of a picture shows a video of this colour. */
export function shows(picture, x, y, color) {
  return isNear(pixelOf(picture, x, y), color, VIDEO_TOLERANCE);
}

/** Waits until the pictures that `look` gives have shown three different frames of a video of this colour. */
export function moves(look, color, area = [0, 0, SCREEN.width, SCREEN.height]) {
  const frames = new Set();
  return until(`a video of ${color} to move`, async () => {
    const picture = await look();
    return shows(picture, area[0] + 10, area[1] + area[3] - 10, color) && frames.add(frameNumber(picture, area)).size >= 3;
  });
}

/** Waits for a page to show a pairing code, and gives it. */
export function pairingCode(page) {
  return until('a pairing code', async () => (await page.isVisible('#code')) && page.textContent('#code'));
}

/** What a page keeps for when its server is away: the record of its program, and the hashes of its files. */
export function storage(page) {
  return page.evaluate(async () => {
    const result = request => new Promise(resolve => (request.onsuccess = () => resolve(request.result)));
    const transaction = (await result(indexedDB.open('placard'))).transaction(['programs', 'blobs']);
    const [[saved], files] = await Promise.all([transaction.objectStore('programs').getAll(), transaction.objectStore('blobs').getAllKeys()].map(result));
    return { saved, files };
  });
}

/** No new request to the server gets through. */
export function cutOff(page) {
  return page.route('**/v1/player/**', route => route.abort());
}

/** Adds each check-in that a page sends to a list. */
export async function checkIns(page, list) {
  await page.exposeFunction('checkedIn', text => list.push(JSON.parse(text)));
  await page.addInitScript(() => {
    const stringify = JSON.stringify;
    JSON.stringify = value => {
      if (value?.protocol && value.run) window.checkedIn(stringify(value));
      return stringify(value);
    };
  });
}

/** Every video reaches a page as zeros. */
export function spoilVideos(page) {
  return page.route(/blobs|video\.mp4/, async route => {
    const body = await (await route.fetch()).body();
    await route.fulfill({ body: isVideo(body) ? body.fill(0) : body });
  });
}

/** Runs in a page: as on some TVs, the media player can read no stored file. */
export function hideStorage() {
  const { get, set } = Object.getOwnPropertyDescriptor(HTMLMediaElement.prototype, 'src');
  Object.defineProperty(HTMLMediaElement.prototype, 'src', {
    get,
    set(url) {
      URL.revokeObjectURL(url);
      set.call(this, url);
    },
  });
}

/** Sets up the file's hooks. After each test its pages are closed, and an error that one of them threw fails it. */
export function rig() {
  let browser;
  const [errors, proxies, clips] = [[], [], new Map()];
  const site = {
    server: undefined,
    call: (...request) => site.server.call(...request),

    /** Creates and publishes a scene, and gives its id. */
    async publish(document) {
      const { id } = await site.call('POST', '/v1/scenes', { name: 'Scene', document });
      await site.call('POST', `/v1/scenes/${id}/publish`, {});
      return id;
    },
    /** Creates a web display that shows a scene. */
    async display(document, options) {
      return site.show(await site.publish(document), options);
    },
    /** Creates a web display that shows a scene, a media item or a playlist. */
    show: (contentId, options) => site.call('POST', '/v1/web-displays', { name: 'Browser', contentId, ...options }),
    /** Creates a playlist, and gives its id. */
    playlist: async (items, rest) => (await site.call('POST', '/v1/playlists', { name: 'Playlist', items, ...rest })).id,
    /** The id of a `videoFile`, which is made and converted only once. */
    clip(color, seconds = 4, options) {
      const key = JSON.stringify([color, seconds, options]);
      if (!clips.has(key)) clips.set(key, upload(site.server, 'clip.mp4', videoFile(color, seconds, options)));
      return clips.get(key);
    },
    assign: (displayId, contentId, rule) => site.call('POST', '/v1/programs', { target: { displayId }, contentId, rule }),
    details: displayId => site.call('GET', `/v1/displays/${displayId}`),
    /** Waits for a display to report a fault, and gives it. */
    fault: displayId => until('a fault', async () => (await site.details(displayId)).diagnosis.evidence[0]),
    /** Waits until a display shows its latest program, and has stored that with all its files. */
    async stored(displayId, page) {
      await until('the program to show', async () => (await site.details(displayId)).playing?.upToDate);
      await until('the files to be stored', async () => {
        const { saved, files } = await storage(page);
        return saved.hashes.every(hash => files.includes(hash));
      });
    },
    /** Stops the server for as long as `action` takes, once a page can reload without it. */
    async withoutServer(page, action) {
      await page.evaluate(() => navigator.serviceWorker.ready.then(() => null));
      await site.server.stop();
      await action().finally(() => site.server.start());
    },
    /** A proxy that ends with the test. */
    async proxy() {
      proxies.push(await startProxy(site.server.url));
      return proxies.at(-1);
    },
    /** What an assistant is told about a display's last screenshot. */
    async screenshotFacts(displayId, tool = 'get_player_screenshot') {
      const assistant = await connectAssistant(site.server);
      return assistant.call(tool, { displayId }).finally(assistant.close);
    },
    /** The same for a new one, once the display is online. */
    async capture(displayId) {
      await until('the display to be online', async () => (await site.details(displayId)).status === 'online');
      return site.screenshotFacts(displayId, 'capture_screenshot');
    },
    /** Sends a command, and gives its record once it has ended. */
    async obey(displayId, command, fields) {
      const { commandIds: [id] } = await site.call('POST', '/v1/commands', { target: { displayId }, command, ...fields });
      return until(`${command} to end`, async () => {
        const record = await site.call('GET', `/v1/commands/${id}`);
        return record.endedAt && record;
      });
    },
    screenshot: async displayId => decodePng(await site.call('POST', `/v1/displays/${displayId}/screenshot`, {})),
    preview: async (document, options) => decodePng(await site.call('POST', '/v1/renders', { document, ...options })),

    /** Opens `url` in a browser with storage of its own. `prepare` gets the page first. */
    async open(url, { prepare, ...options } = {}) {
      const page = await openScreen(browser, 'about:blank', { viewport: SCREEN, ...options });
      page.on('pageerror', error => errors.push(error.stack));
      await prepare?.(page);
      await page.goto(url);
      return page;
    },
  };
  before(async () => ([site.server, browser] = await Promise.all([startServer(), launchBrowser()])));
  afterEach(async () => {
    await Promise.all(browser.contexts().map(context => context.close()));
    proxies.splice(0).forEach(proxy => proxy.close());
    assert.deepEqual(errors.splice(0), []);
  });
  after(() => Promise.all([browser.close(), site.server.close()]));
  return site;
}
