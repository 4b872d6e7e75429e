// From an idea to two screens, through MCP alone, with the real server, the real player and a real Chromium.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connectAssistant } from '../support/assistant.mjs';
import { areAlike, assertAlike, becomesAlike, encodePng, isNear, pixelOf } from '../support/pictures.mjs';
import { until } from '../support/wait.mjs';
import { rig } from './rig.mjs';

/** The largest size at which tools give pictures unshrunk. */
const SCREEN = { width: 1280, height: 720 };
const LOOKS = {
  morning: { headline: 'Good morning ☕', background: [16, 42, 67] },
  evening: { headline: 'Good evening 🌙', background: [74, 21, 75] },
};

function chequers() {
  const [width, height] = [320, 240];
  const pixel = index => (((index % width) >> 5) + (Math.floor(index / width) >> 5)) % 2 ? [244, 162, 97, 255] : [42, 157, 143, 255];
  return encodePng({ width, height, data: Buffer.from(Array.from({ length: width * height }, (_, index) => pixel(index)).flat()) });
}

/** Every kind of widget, some of them turned, translucent or entering. */
function design({ headline, background }, graphicId, mediaId) {
  const widget = (widgetType, [x, y, w, h], config, rest) => ({ widgetType, frame: { x, y, w, h }, config, ...rest });
  const fade = { kind: 'fade', durationMs: 400 };
  return {
    canvas: { width: 1920, height: 1080, backgroundColor: `rgb(${background})` },
    widgets: [
      widget('shape', [90, 90, 1020, 900], { shape: 'rect', fill: { from: '#ffffff30', to: '#ffffff08', angle: 160 }, cornerRadius: 48 }),
      widget('graphic', [150, 150, 180, 180], { graphicId, color: '#fbbf24' }, { enter: { kind: 'zoom', durationMs: 300 } }),
      widget('text', [150, 390, 900, 240], { content: headline, fontSize: 96, fontWeight: 700, align: 'left' }, { enter: { kind: 'slide' } }),
      widget('text', [150, 660, 900, 240], { content: 'Willkommen · أهلاً وسهلاً · ようこそ', fontSize: 54, align: 'left' }),
      widget('image', [1200, 90, 630, 900], { mediaId, fit: 'cover', cornerRadius: 48 }, { enter: { kind: 'wipe', delayMs: 200 } }),
      widget('shape', [1020, 720, 360, 180], { shape: 'ellipse', fill: '#e11d48' }, { rotation: -12, opacity: 0.8 }),
    ],
    transitions: { in: fade, out: fade },
  };
}

for (const renderer of ['cpu', 'gpu']) {
  test(`a scene's preview, its screenshots and both real screens agree, before and after a change (${renderer})`, async t => {
    const { server, owned, native, browser } = await rig(t, SCREEN);
    const { call, change } = owned(await connectAssistant(server));
    await server.call('POST', '/v1/media?name=chequers.png', chequers());

    assert.equal((await call('whoami')).level, 'manage');
    const [graphic] = (await call('list_graphics', { query: 'coffee' })).items;
    const media = await until('the picture', async () => (await call('list_media')).items.find(item => item.state === 'ready'));
    const document = design(LOOKS.morning, graphic.id, media.id);
    assert.equal((await call('validate_scene', { document })).valid, true);
    const { id: sceneId } = await change('create_scene', { name: 'Lobby', document });
    const morning = (await call('render_scene', { sceneId })).picture;
    assert.ok(isNear(pixelOf(morning, 10, 10), LOOKS.morning.background));
    await change('publish_scene', { sceneId });

    const web = await change('create_web_display', { name: 'Browser' });
    assert.equal(web.status, 'not_connected');
    const [player, kiosk] = await Promise.all([native(renderer), browser(web.connectionUrl)]);
    const paired = await change('pair_display', { code: player.code, name: 'Player' });
    const displays = [
      { name: `the ${renderer} player`, displayId: paired.id, screen: player.screen, renderer },
      { name: 'the browser', displayId: web.id, screen: kiosk, renderer: 'browser' },
    ];
    for (const { name, displayId, renderer } of displays) {
      await until(`${name} to stand by`, async () => (await call('get_display', { displayId })).playing?.contentId === 'standby');
      const { status, capabilities } = await call('get_display', { displayId });
      assert.deepEqual([status, capabilities.renderer, capabilities.size], ['online', renderer, SCREEN]);
    }

    async function assertAllShow(preview, version) {
      for (const { name, displayId, screen } of displays) {
        const shot = await call('capture_screenshot', { displayId });
        assert.deepEqual([shot.status, shot.stale, shot.contentId, shot.version], ['ok', false, sceneId, version]);
        assertAlike(shot.picture, preview, `the screenshot of ${name}`);
        await becomesAlike(screen.grab, preview, `the screen of ${name}`);
        assertAlike(shot.picture, screen.grab(), `the screenshot of ${name} beside its screen`);
        assert.equal((await call('get_display', { displayId })).diagnosis.cause, 'none');
      }
    }
    await change('set_program', { target: { displayIds: [paired.id, web.id] }, contentId: sceneId });
    await assertAllShow(morning, 1);

    await change('update_scene', { sceneId, expectedVersion: 1, document: design(LOOKS.evening, graphic.id, media.id) });
    const evening = (await call('render_scene', { sceneId, draft: true })).picture;
    assert.ok(isNear(pixelOf(evening, 10, 10), LOOKS.evening.background) && !areAlike(evening, morning));
    await assertAllShow(morning, 1);

    await change('publish_scene', { sceneId, expectedVersion: 2 });
    await assertAllShow(evening, 2);
  });
}
