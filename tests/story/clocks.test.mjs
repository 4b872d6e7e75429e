// What tells the time stays right on a real player and in a real browser while their server is stopped.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startServer } from '../support/server.mjs';
import { until } from '../support/wait.mjs';
import { widget } from '../web/rig.mjs';
import { previewer, showsNow } from './moments.mjs';
import { rig } from './rig.mjs';

const SCREEN = { width: 960, height: 540 };
const scene = widgets => ({ canvas: { ...SCREEN, backgroundColor: '#102a43' }, locale: 'en-US', timeZone: 'Asia/Kathmandu', widgets });

test('clocks, countdowns and a long ticker match their program, and stay right with the server stopped', async t => {
  const { server, owned, native, browser } = await rig(t, SCREEN);
  const witness = owned(await startServer());
  const web = await server.call('POST', '/v1/web-displays', { name: 'Browser' });
  const [player, kiosk] = await Promise.all([native('cpu'), browser(web.connectionUrl)]);
  const displayIds = [web.id, (await server.call('POST', '/v1/displays/pair', { code: player.code, name: 'Player' })).id];
  const screens = { player: player.screen, browser: kiosk };
  const bothShow = async (document, what) => {
    for (const [name, screen] of Object.entries(screens)) await showsNow(screen, previewer(witness, document), `${what} on the ${name}`);
  };
  const play = async document => {
    const { id } = await server.call('POST', '/v1/scenes', { name: 'Times', document });
    await server.call('POST', `/v1/scenes/${id}/publish`, {});
    await server.call('POST', '/v1/programs', { target: { displayIds }, contentId: id });
    await bothShow(document, 'the scene');
    for (const displayId of displayIds) {
      const response = await server.request('POST', `/v1/displays/${displayId}/screenshot?width=16`, {});
      const { headers } = response;
      const said = ['content-id', 'up-to-date', 'matches-program'].map(name => headers.get(`placard-${name}`));
      assert.deepEqual(said, [id, 'true', 'true'], headers.get('placard-match-reason') ?? (await response.text()));
    }
  };

  const items = Array.from({ length: 40 }, (_, number) => `Headline ${number}, which goes on for a while`);
  const running = scene([widget('ticker', [0, 460, 960, 60], { label: 'News', items, speed: 190 })]);
  await play(running);
  // By then every slot of the belt has changed its tile.
  const laterMs = Date.now() + 12_000;
  await until('tiles to pass', () => Date.now() > laterMs);
  await bothShow(running, 'later tiles');

  const endsMs = Math.ceil(Date.now() / 1000) * 1000 + 12_000;
  const times = scene([
    widget('clock', [20, 20, 500, 120], { showSeconds: true }),
    widget('clock', [560, 20, 200, 200], { style: 'analogue', showSeconds: true, timeZone: 'America/St_Johns' }),
    widget('text', [20, 150, 500, 60], { content: '{{now.weekday}} at {{now.time}}' }),
    widget('countdown', [20, 250, 500, 150], { to: new Date(endsMs + 50 * 86_400_000).toISOString() }),
    widget('countdown', [560, 250, 200, 150], { to: new Date(endsMs).toISOString(), largestUnit: 'seconds', doneText: 'Over' }),
  ]);
  await play(times);
  await server.stop('SIGKILL');
  const stoppedMs = Date.now();
  await until('the countdown to end', () => Date.now() > Math.max(endsMs, stoppedMs + 3000));
  await bothShow(times, 'the time, offline,');
});
