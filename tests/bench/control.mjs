// How soon a native player and a web display follow a call, and how soon they answer with a screenshot.
import { setTimeout as sleep } from 'node:timers/promises';
import { startKiosk } from '../support/browser.mjs';
import { isNear } from '../support/pictures.mjs';
import { startPlayer } from '../support/player.mjs';
import { startServer } from '../support/server.mjs';
import { until } from '../support/wait.mjs';
import { assertAlike, thumbnails } from './likeness.mjs';
import { median, ms, printTable, progress, quantile, times, turns } from './report.mjs';
import { PHOTOS, menu, promo, publish, uploadPhotos } from './scenes.mjs';
import { moment, openScreen } from './screens.mjs';

const SCENES = { Menu: menu, Promo: promo };
const SAMPLES = 20;
/** Lets a screen finish what follows a change, such as its routine capture. */
const PAUSE_MS = 200;
const SCREENSHOT_TARGET_MS = 150;
/** A pixel of the mark that tells one scene from the last. */
const MARK = [8, 8];

async function nativeDisplay(bench, server) {
  const screen = await openScreen(bench);
  const player = startPlayer({ display: screen.display, server: server.url, env: { RUST_LOG: 'warn' } });
  bench.defer(() => player.stop());
  const { id } = await server.call('POST', '/v1/displays/pair', { code: await player.pairingCode(), name: 'Native' });
  return { name: 'Native', id, screen, targetMs: 50 };
}

async function webDisplay(bench, server) {
  const screen = await openScreen(bench);
  const { id, connectionUrl } = await server.call('POST', '/v1/web-displays', { name: 'Web', reusable: true });
  const browser = await startKiosk(screen, connectionUrl);
  bench.defer(() => browser.stop());
  await until('the web display', async () => (await server.call('GET', `/v1/displays/${id}`)).status === 'online');
  return { name: 'Web', id, screen, targetMs: 150 };
}

/** Puts a scene that nothing has drawn before on a display, and then asks for a screenshot. */
async function sample(server, { id, screen }, { canvas, widgets }, seed) {
  const color = [(seed * 37) % 256, 255, 0];
  const config = { shape: 'rect', fill: `rgb(${color})` };
  const document = { canvas, widgets: [...widgets, { widgetType: 'shape', frame: { x: 0, y: 0, w: 16, h: 16 }, config }] };
  const contentId = await publish(server, document);

  const calledAt = performance.now();
  const [changedAt] = await Promise.all([
    moment('the new scene', () => isNear(screen.pixel(...MARK), color)),
    server.call('POST', '/v1/programs', { target: { displayId: id }, contentId }),
  ]);
  await sleep(PAUSE_MS);
  const askedAt = performance.now();
  const screenshot = await server.call('POST', `/v1/displays/${id}/screenshot`, {});
  return { changeMs: changedAt - calledAt, screenshotMs: performance.now() - askedAt, screenshot, document };
}

export async function control(bench) {
  const server = await startServer({ args: ['--credential-rate', '6000'] });
  bench.defer(() => server.close());
  const withIds = await uploadPhotos(server);
  const displays = [await nativeDisplay(bench, server), await webDisplay(bench, server)];

  const [changes, screenshots] = [[], []];
  let seed = 0;
  for (const [scene, generate] of Object.entries(SCENES)) {
    progress(`Control: ${scene}`);
    const take = display => sample(server, display, withIds(generate(++seed)), seed);
    // Each screen gets the font and every photograph first.
    for (const display of displays.flatMap(display => PHOTOS.map(() => display))) await take(display);
    const lanes = displays.map(display => ({ display, samples: [] }));
    for (const lane of turns(lanes, SAMPLES).flat()) lane.samples.push(await take(lane.display));

    for (const { display, samples } of lanes) {
      const previews = [];
      for (const { document } of samples) previews.push(await server.call('POST', '/v1/renders', { document }));
      const pictures = [samples.map(sample => sample.screenshot), previews].map(thumbnails);
      assertAlike(`${scene}, ${display.name} screenshots and previews`, ...pictures);
      const row = (field, targetMs) => {
        const values = samples.map(sample => sample[field]);
        const p95 = quantile(values, 0.95);
        return [scene, display.name, ms(median(values)), ms(p95), `${targetMs} ms`, times(p95 / targetMs)];
      };
      changes.push(row('changeMs', display.targetMs));
      screenshots.push(row('screenshotMs', SCREENSHOT_TARGET_MS));
    }
  }
  const head = ['Screen', 'Median', 'p95', 'Target', 'p95 / target'];
  printTable([['Call to first changed pixel', ...head], ...changes], 2);
  printTable([['Screenshot round trip', ...head], ...screenshots], 2);
}
