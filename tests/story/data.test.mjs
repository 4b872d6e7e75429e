// A price in a spreadsheet on a local server, on real screens of both kinds, beside videos that must not notice.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { setImmediate as breathe } from 'node:timers/promises';
import { FRAME_RATE, VIDEO_TOLERANCE, frameNumber, upload, videoFile } from '../support/media.mjs';
import { areAlike, decodePng, isNear } from '../support/pictures.mjs';
import { until } from '../support/wait.mjs';
import { rig } from './rig.mjs';

const SCREEN = { width: 640, height: 360 };
const [GREEN, BLUE, VIDEO_SECONDS] = [[40, 200, 40], [40, 40, 200], 8];
/** Where the scene's own video and its zone lie. Both have their frame's number in the row at a quarter of their height. */
const VIDEOS = [[0, 0, 320, 180], [320, 0, 320, 180]];
const FADE = { kind: 'fade', durationMs: 1500 };

/** The lower half of a picture, where the price is. */
const lowerHalf = ({ width, height, data }) => ({ width, height: height / 2, data: data.subarray(data.length / 2) });

test('a CSV that changes on its server changes the price on both screens, while their videos play on', async t => {
  const { server, native, browser, owned } = await rig(t, { ...SCREEN, args: ['--allow-fetch', '127.0.0.1/32'] });
  let price = '3,50';
  const sheets = createServer((_, response) => response.end(`Item;Price\nTea;2,00\nFlat white;${price}\n`)).listen(0, '127.0.0.1');
  owned({ close: () => sheets.close().closeAllConnections() });
  await once(sheets, 'listening');
  await server.call('POST', '/v1/data-sources', { name: 'Menu', url: `http://127.0.0.1:${sheets.address().port}/menu.csv`, refreshSeconds: 5 });

  const [own, inZone] = await Promise.all([GREEN, BLUE].map(color => upload(server, 'video', videoFile(color, VIDEO_SECONDS))));
  const zone = await server.call('POST', '/v1/playlists', { name: 'Zone', items: [{ contentId: inZone }] });
  const frame = ([x, y, w, h]) => ({ x, y, w, h });
  const scene = content => ({
    canvas: { ...SCREEN, backgroundColor: '#202020' },
    transitions: { in: FADE, out: FADE },
    widgets: [
      { widgetType: 'video', frame: frame(VIDEOS[0]), enter: FADE, config: { mediaId: own } },
      { widgetType: 'playlist', frame: frame(VIDEOS[1]), config: { playlistId: zone.id } },
      { widgetType: 'text', frame: frame([0, 190, 640, 160]), enter: FADE, config: { content } },
    ],
  });
  const { id } = await server.call('POST', '/v1/scenes', { name: 'Board', document: scene('{{display.name}}: {{menu.flat white.price | number:2}}') });
  await server.call('POST', `/v1/scenes/${id}/publish`);
  const player = await native('cpu');
  await server.call('POST', '/v1/displays/pair', { code: player.code, name: 'Till', contentId: id });
  const { connectionUrl } = await server.call('POST', '/v1/web-displays', { name: 'Till', contentId: id });
  const screens = Object.entries({ player: player.screen, browser: await browser(`${connectionUrl}?decoders=2`) });

  const written = async text => lowerHalf(decodePng(await server.call('POST', '/v1/renders', { document: scene(text) })));
  const framesOf = screen => VIDEOS.map(area => frameNumber(screen.grab(), area));
  let shown = await written('Till: 3.50');
  for (const [name, screen] of screens) {
    await until(`the first price on the ${name}`, () => areAlike(lowerHalf(screen.grab()), shown));
    await until(`the videos of the ${name}`, () => framesOf(screen).every(number => number > 0));
  }

  for (const [next, isOnDemand] of [['4,20', false], ['4,90', true], ['5,10', true]]) {
    const [expected, arrivals] = [await written(`Till: ${next.replace(',', '.')}`), new Map()];
    const [changedAt, last] = [performance.now(), new Map(screens.map(([name, screen]) => [name, framesOf(screen)]))];
    price = next;
    const refresh = isOnDemand && server.call('POST', '/v1/data-sources/menu/refresh');
    // It is watched for a while after the change too, when a replayed fade or a restarted video would show.
    while (arrivals.size < screens.length || performance.now() < Math.max(...arrivals.values()) + 1000) {
      assert.ok(performance.now() < changedAt + 60_000, `only ${[...arrivals.keys()]} came to show ${next}`);
      for (const [name, screen] of screens) {
        const picture = screen.grab();
        if (!arrivals.has(name) && areAlike(lowerHalf(picture), expected)) arrivals.set(name, performance.now());
        const colors = VIDEOS.map(([x]) => screen.pixel(x + 20, 150));
        assert.ok(isNear(colors[0], GREEN, VIDEO_TOLERANCE) && isNear(colors[1], BLUE, VIDEO_TOLERANCE), `the ${name} showed ${colors.join(' and ')}`);
        // A video that is opened again shows its poster, which is its first frame, until it has found its place.
        const numbers = VIDEOS.map(area => frameNumber(picture, area));
        numbers.forEach((number, index) => {
          const before = last.get(name)[index];
          assert.ok(number >= before || before > (VIDEO_SECONDS - 3) * FRAME_RATE, `a video of the ${name} went from frame ${before} to ${number}`);
        });
        last.set(name, numbers);
      }
      await breathe();
    }
    await refresh;
    if (isOnDemand) t.diagnostic([...arrivals].map(([name, at]) => `${name} after ${Math.round(at - changedAt)} ms`).join(', '));
    for (const [name, screen] of screens) {
      assert.ok(!areAlike(lowerHalf(screen.grab()), shown));
      await until(`the videos of the ${name} to go on`, () => framesOf(screen).every((number, index) => number !== last.get(name)[index]));
    }
    shown = expected;
  }
});
