// Previews through `POST /v1/renders`, beside Takumi in this process and a warm page in Chromium.
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { Renderer, setGlyphCacheMaxBytes } from '@takumi-rs/core';
import { launchBrowser } from '../support/browser.mjs';
import { startServer } from '../support/server.mjs';
import { assertAlike, thumbnails } from './likeness.mjs';
import { FONT, html, nodes, writePage } from './markup.mjs';
import { cpuMs, family } from './processes.mjs';
import { bytes, geometricMean, mean, median, ms, printTable, progress, times, turns } from './report.mjs';
import { HEIGHT, PHOTOS, WIDTH, collage, menu, notice, promo, uploadPhotos } from './scenes.mjs';

const SCENES = { Notice: notice, Menu: menu, Promo: promo, Collage: collage };
/** A turn has a multiple of the number of photographs, so that each comes equally often. */
const TURN = 12;
const ROUNDS = 6;
const WARM_UP = 24;

// A renderer's `prepare` turns a document into its own input, which is not timed, and gives the call that is.

async function placard({ defer }) {
  const server = await startServer();
  defer(() => server.close());
  const withIds = await uploadPhotos(server);
  // Node's `fetch` takes longer over an answer than the server takes to make it.
  const agent = new Agent({ keepAlive: true });
  defer(() => agent.destroy());
  const headers = { authorization: `Bearer ${server.key}`, 'content-type': 'application/json' };
  const post = body =>
    new Promise((resolve, reject) => {
      const take = response => {
        const pieces = [];
        response.on('data', piece => pieces.push(piece));
        response.on('end', () => (response.statusCode === 200 ? resolve(pieces) : reject(new Error(pieces.join('')))));
      };
      request(`${server.url}/v1/renders`, { method: 'POST', agent, headers }, take).on('error', reject).end(body);
    });
  const processes = family(server.process.pid);
  return {
    cpuMs: () => cpuMs(processes),
    prepare(document) {
      const body = JSON.stringify({ document: withIds(document) });
      return async () => Buffer.concat(await post(body));
    },
  };
}

async function takumi() {
  setGlyphCacheMaxBytes(2 ** 28);
  const renderer = new Renderer({ cacheMaxBytes: 2 ** 30 });
  await renderer.registerFont({ name: 'Inter', data: readFileSync(FONT) });
  const photos = PHOTOS.map(src => ({ src, data: readFileSync(src) }));
  return {
    cpuMs: () => Object.values(process.cpuUsage()).reduce((user, system) => user + system) / 1000,
    prepare(document) {
      const tree = nodes(document);
      const images = photos.filter(({ src }) => tree.children.some(node => node.src === src));
      return () => renderer.render(tree, { width: WIDTH, height: HEIGHT, format: 'png', images });
    },
  };
}

async function chromium({ defer, folder }) {
  const browser = await launchBrowser({ args: ['--disable-lcd-text', '--font-render-hinting=none'] });
  defer(() => browser.close());
  const page = await browser.newPage({ viewport: { width: WIDTH, height: HEIGHT } });
  // What the page holds on to is there at once for each new body.
  const held = `<p style="font-family:Inter">.</p>${PHOTOS.map(src => `<img src="${src}">`).join('')}`;
  await page.goto(writePage(join(folder, 'preview.html'), held));
  await page.evaluate(async () => {
    window.held = [...document.images];
    await document.fonts.ready;
  });
  const session = await page.context().newCDPSession(page);
  return {
    prepare(document) {
      const expression = `void (document.body.innerHTML = ${JSON.stringify(html(document))})`;
      return async () => {
        await session.send('Runtime.evaluate', { expression });
        const { data } = await session.send('Page.captureScreenshot', { format: 'png', optimizeForSpeed: true });
        return Buffer.from(data, 'base64');
      };
    },
  };
}

/** Has each renderer draw the same series of documents, and gives its median time, mean CPU time and files. */
async function race(renderers, generate) {
  const calls = (renderer, seed, length) => Array.from({ length }, (_, n) => renderer.prepare(generate(seed + n)));
  for (const call of renderers.flatMap(renderer => calls(renderer, 0, WARM_UP))) await call();

  const lanes = renderers.map(renderer => ({ renderer, times: [], files: [], cpuMs: 0 }));
  for (const [round, order] of turns(lanes, ROUNDS).entries()) {
    for (const lane of order) {
      const turn = calls(lane.renderer, WARM_UP + round * TURN, TURN);
      lane.cpuMs -= lane.renderer.cpuMs?.();
      for (const call of turn) {
        const start = performance.now();
        lane.files.push(await call());
        lane.times.push(performance.now() - start);
      }
      lane.cpuMs += lane.renderer.cpuMs?.();
    }
  }
  return lanes.map(({ times, files, cpuMs }) => ({ ms: median(times), cpuMs: cpuMs / times.length, files }));
}

export async function previews(bench) {
  const renderers = [await placard(bench), await takumi(), await chromium(bench)];
  const [speeds, sizes, ratios] = [[], [], []];
  for (const [name, generate] of Object.entries(SCENES)) {
    progress(`Previews: ${name}`);
    const results = await race(renderers, generate);
    const pictures = results.map(({ files }) => thumbnails(files));
    assertAlike(`${name}, Placard and Takumi`, pictures[0], pictures[1]);
    assertAlike(`${name}, Placard and Chromium`, pictures[0], pictures[2]);

    const [ours, takumi, chromium] = results;
    ratios.push([takumi.ms / ours.ms, chromium.ms / ours.ms]);
    const [wall, cpu] = [results.map(result => ms(result.ms)), [ours.cpuMs, takumi.cpuMs].map(ms)];
    speeds.push([name, ...wall, ...ratios.at(-1).map(times), ...cpu]);
    const lengths = results.map(({ files }) => mean(files.map(file => file.length)));
    sizes.push([name, ...lengths.map(bytes), times(lengths[0] / lengths[2])]);
  }
  const overall = [0, 1].map(peer => times(geometricMean(ratios.map(pair => pair[peer]))));
  const names = ['Placard', 'Takumi', 'Chromium'];
  printTable([
    ['Time', ...names, 'Takumi / Placard', 'Chromium / Placard', "Placard's CPU", "Takumi's CPU"],
    ...speeds,
    ['Geometric mean', '', '', '', ...overall],
  ]);
  printTable([['PNG size', ...names, 'Placard / Chromium'], ...sizes]);
}
