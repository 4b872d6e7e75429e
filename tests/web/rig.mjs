// One server and one headless Chromium for a file of tests, and the means to judge what a page shows.
import assert from 'node:assert/strict';
import { after, afterEach, before } from 'node:test';
import { connectAssistant } from '../support/assistant.mjs';
import { LAN_HOST, launchBrowser, openScreen } from '../support/browser.mjs';
import { decodePng, isNear, pixelOf } from '../support/pictures.mjs';
import { startServer } from '../support/server.mjs';
import { until } from '../support/wait.mjs';

export const SCREEN = { width: 640, height: 360 };
export const [RED, GREEN, BLUE] = [[200, 30, 30], [30, 160, 60], [30, 60, 200]];

/** A widget with its frame as `[x, y, w, h]`. */
export function widget(widgetType, [x, y, w, h], config, rest) {
  return { widgetType, frame: { x, y, w, h }, config, ...rest };
}

/** A scene of one colour, with a word in its top left corner so that it has a file and a right way up. */
export function plain(color, { canvas = SCREEN, widgets = [], ...rest } = {}) {
  const word = widget('text', [10, 10, 200, 60], { content: 'Placard' });
  return { canvas: { ...canvas, backgroundColor: `rgb(${color})` }, widgets: [word, ...widgets], ...rest };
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

/** Waits for a page to show a pairing code, and gives it. */
export function pairingCode(page) {
  return until('a pairing code', async () => (await page.isVisible('#code')) && page.textContent('#code'));
}

/** How many files a page keeps for when its server is away. */
export function storedFiles(page) {
  return page.evaluate(async () => {
    const result = request => new Promise(resolve => (request.onsuccess = () => resolve(request.result)));
    return result((await result(indexedDB.open('placard'))).transaction('blobs').objectStore('blobs').count());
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
  const errors = [];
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
      return site.call('POST', '/v1/web-displays', { name: 'Browser', contentId: await site.publish(document), ...options });
    },
    assign: (displayId, contentId) => site.call('POST', '/v1/programs', { target: { displayId }, contentId }),
    details: displayId => site.call('GET', `/v1/displays/${displayId}`),
    /** Waits for a display to report a fault, and gives it. */
    fault: displayId => until('a fault', async () => (await site.details(displayId)).diagnosis.evidence[0]),
    /** What an assistant is told about a display's last screenshot. */
    async screenshotFacts(displayId) {
      const assistant = await connectAssistant(site.server);
      return assistant.call('get_player_screenshot', { displayId }).finally(assistant.close);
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
    assert.deepEqual(errors.splice(0), []);
  });
  after(() => Promise.all([browser.close(), site.server.close()]));
  return site;
}
