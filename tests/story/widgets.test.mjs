// Every widget type, as its first variant has it, in a preview, on a native screen and in a browser.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { chromiumPath } from '../support/browser.mjs';
import { VIDEO_TOLERANCE, documentFile, frameNumber, pictureFile, upload, videoFile } from '../support/media.mjs';
import { areAlike, isNear, pixelOf } from '../support/pictures.mjs';
import { until } from '../support/wait.mjs';
import { BLUE, GREEN, RED, plain, widget } from '../web/rig.mjs';
import { previewer, showsNow } from './moments.mjs';
import { rig } from './rig.mjs';

const SCREEN = { width: 960, height: 540 };
const FRAME = [80, 45, 800, 450];
const scene = widgets => ({ canvas: { ...SCREEN, backgroundColor: '#f1f5f9' }, widgets });

async function publish(server, document) {
  const { id } = await server.call('POST', '/v1/scenes', { name: 'Widget', document });
  await server.call('POST', `/v1/scenes/${id}/publish`, {});
  return id;
}

/** What takes the place of the made-up ids in the variants of the widgets that show something else. */
function supplies(server, owned) {
  return {
    image: async () => ({ mediaId: await upload(server, 'picture.png', pictureFile(RED)) }),
    video: async () => ({ mediaId: await upload(server, 'clip.mp4', videoFile(GREEN, 4)) }),
    document: async () => ({ mediaId: await upload(server, 'page.pdf', documentFile([BLUE])) }),
    async playlist() {
      const items = [{ contentId: await publish(server, plain(BLUE)) }];
      return { playlistId: (await server.call('POST', '/v1/playlists', { name: 'Zone', items })).id };
    },
    async web() {
      const page = '<body style="background: teal"><h1>A page</h1>';
      const site = createServer((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(page));
      await once(site.listen(0, '127.0.0.1'), 'listening');
      owned({ stop: () => site.close().closeAllConnections() });
      const { id } = await server.call('POST', '/v1/web-links', { name: 'Page', url: `http://127.0.0.1:${site.address().port}/` });
      await until('a snapshot', async () => (await server.call('GET', `/v1/media/${id}`)).state === 'ready');
      return { mediaId: id };
    },
  };
}

/** Decoders round colours in their own ways, so a video is known by its corners and by its frames going by. */
async function playsVideo(screen, preview, what) {
  const [x, y, w, h] = FRAME;
  const points = [[x - 3, y + h - 3], [x + 3, y + 3], [x + 3, y + h - 3], [x + w - 3, y + h - 3], [x + w + 3, y + h + 3]];
  await until(what, () => points.every(point => isNear(screen.pixel(...point), pixelOf(preview, ...point), VIDEO_TOLERANCE)));
  const first = frameNumber(screen.grab(), FRAME);
  await until(`${what} to move`, () => frameNumber(screen.grab(), FRAME) !== first);
}

test('every widget looks the same in a preview, on a native screen and in a browser', async t => {
  const { server, owned, native, browser } = await rig(t, { ...SCREEN, args: ['--allow-fetch', '127.0.0.1/32', '--chromium', chromiumPath()] });
  const web = await server.call('POST', '/v1/web-displays', { name: 'Browser' });
  const [player, kiosk] = await Promise.all([native('cpu'), browser(web.connectionUrl)]);
  const displayIds = [web.id, (await server.call('POST', '/v1/displays/pair', { code: player.code, name: 'Player' })).id];
  const blank = await previewer(server, scene([]))(Date.now());

  for (const { widgetType } of (await server.call('GET', '/v1/widgets')).items) {
    await t.test(widgetType, async () => {
      const [{ config }] = (await server.call('GET', `/v1/widgets/${widgetType}`)).previewVariants;
      const supplied = await supplies(server, owned)[widgetType]?.();
      const document = scene([widget(widgetType, FRAME, { ...config, ...supplied })]);
      await server.call('POST', '/v1/programs', { target: { displayIds }, contentId: await publish(server, document) });
      const preview = previewer(server, document);
      assert.ok(!areAlike(await preview(Date.now()), blank), 'it shows something');
      for (const [name, screen] of Object.entries({ player: player.screen, browser: kiosk })) {
        const what = `the ${widgetType} widget on the ${name}`;
        await (widgetType === 'video' ? playsVideo(screen, await preview(0), what) : showsNow(screen, preview, what));
      }
    });
  }
});
