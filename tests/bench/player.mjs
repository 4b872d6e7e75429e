// The native player, full screen under Xvfb, beside a Chromium kiosk, mpv and FFmpeg.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { decodePng, isNear, pixelOf } from '../support/pictures.mjs';
import { startPlayer } from '../support/player.mjs';
import { startServer } from '../support/server.mjs';
import { until } from '../support/wait.mjs';
import { html, writePage } from './markup.mjs';
import { cpuMs, family, pss } from './processes.mjs';
import { bytes, mean, median, ms, percent, printTable, progress, times, turns } from './report.mjs';
import { HEIGHT, WIDTH, menu, promo, publish } from './scenes.mjs';
import { kiosk, moment, openScreen, startPeer, watch } from './screens.mjs';
import { PATCH, VIDEO_SECONDS, countFrames, makeVideo } from './video.mjs';

const STARTS = 9;
const ROUNDS = 2;
const PROMO_MS = 3000;
const FADE_MS = 600;
/** A line in the log for each frame would count against the player. */
const QUIET = { RUST_LOG: 'warn' };

/** Runs one program alone on the screen, and gives what `measure` makes of it. */
async function alone(screen, start, measure) {
  const corners = [PATCH, [WIDTH - 8, HEIGHT - 8]];
  const isBare = () => corners.every(point => screen.pixel(...point).every(channel => channel === 0));
  await until('the screen to clear', isBare);
  const [startedAt, program] = [performance.now(), start()];
  try {
    await moment('a first picture', () => !isBare() || !existsSync(`/proc/${program.pid}`));
    if (isBare()) throw new Error(`The program ended before its first picture.\n${program.stderr?.() ?? ''}`);
    return await measure(program, startedAt);
  } finally {
    await program.stop();
  }
}

/** A program's mean memory and its share of one core, over some seconds. */
async function usage({ pid }, seconds) {
  const members = family(pid);
  const [start, before, memory] = [performance.now(), cpuMs(members), []];
  for (let second = 1; second <= seconds; second++) {
    memory.push(await pss(members));
    await sleep(start + second * 1000 - performance.now());
  }
  return { memory: mean(memory), cpu: ((cpuMs(members) - before) / (performance.now() - start)) * 100 };
}

/** Takes turns between contenders, each of which gives a sample. It gives each one's samples by its name. */
async function contest(contenders, rounds) {
  const samples = Object.fromEntries(Object.keys(contenders).map(name => [name, []]));
  for (const [name, take] of turns(Object.entries(contenders), rounds).flat()) samples[name].push(await take());
  return samples;
}

/** The table's rows for one kind of work. Memory and CPU are means over the rounds, and frames are totals. */
function rows(work, samples) {
  const of = (name, field) => samples[name].map(sample => sample[field]).filter(value => value !== undefined);
  const cell = (values, write) => (values.length > 0 ? write(values) : '');
  const total = values => values.reduce((sum, value) => sum + value);
  return Object.keys(samples).map((name, index) => {
    const ratio = field => values => (index > 0 && mean(values) > 0 ? times(mean(of('Placard', field)) / mean(values)) : '');
    return [
      ...[index === 0 ? work : '', name],
      ...[cell(of(name, 'memory'), values => bytes(mean(values))), cell(of(name, 'memory'), ratio('memory'))],
      ...[percent(mean(of(name, 'cpu'))), cell(of(name, 'cpu'), ratio('cpu'))],
      ...[cell(of(name, 'frames'), total), cell(of(name, 'dropped'), total)],
    ];
  });
}

/** Whether the screen shows the menu: the corner that is drawn last, a panel, and the middle of a stroke in its title. */
function menuProbe(screen, preview) {
  const color = (x, y) => pixelOf(preview, x, y);
  const isWhite = (x, y) => color(x, y).every(channel => channel === 255);
  const stroke = [...Array(WIDTH).keys()].find(x => [-4, 0, 4].every(d => isWhite(x + d, 110) && isWhite(x, 110 + d)));
  const points = [[WIDTH - 8, HEIGHT - 8], [1300, 1000], [stroke, 110]];
  return () => points.every(point => isNear(screen.pixel(...point), color(...point)));
}

/** Pairs a player and fills its cache. The server then ends, or it would take a share of the libraries' memory. */
async function cachedMenu(bench, screen, document) {
  const server = await startServer();
  bench.defer(() => server.close());
  const isShown = menuProbe(screen, decodePng(await server.call('POST', '/v1/renders', { document })));
  const state = join(bench.folder, 'state');
  const start = () => startPlayer({ display: screen.display, server: server.url, state });
  await alone(screen, start, async player => {
    const [code, contentId] = [await player.pairingCode(), await publish(server, document)];
    await server.call('POST', '/v1/displays/pair', { code, name: 'Benchmark', contentId });
    await until('the menu to be cached', () => isShown() && JSON.parse(readFileSync(join(state, 'program.json'))).isComplete);
  });
  await server.stop();
  return { start, isShown };
}

async function stillMenu(bench, screen, openKiosk) {
  const document = menu(1);
  const { start, isShown } = await cachedMenu(bench, screen, document);
  const page = writePage(join(bench.folder, 'menu.html'), html(document));
  const both = measure => ({
    Placard: () => alone(screen, start, measure),
    Chromium: () => alone(screen, () => openKiosk(page), measure),
  });

  progress('Player: start to first picture');
  const toFirstPicture = both(async (_, startedAt) => (await moment('the menu', isShown)) - startedAt);
  await contest(toFirstPicture, 2);
  const starts = Object.values(await contest(toFirstPicture, STARTS)).map(median);

  progress('Player: still menu');
  const atRest = both(async program => {
    await until('the menu', isShown);
    await sleep(5000);
    const before = program.frames?.();
    if (before === 0) throw new Error('The player shows the menu, yet has logged no frame.');
    return { ...(await usage(program, 6)), frames: before && program.frames() - before };
  });
  return { starts, rows: rows('Still menu', await contest(atRest, ROUNDS)) };
}

/** The menu above a ticker. The kiosk's is a CSS animation, which runs on its compositor's thread. */
async function menuWithTicker(bench, screen, openKiosk) {
  progress('Player: menu with a ticker');
  const [still, items] = [menu(1), Array.from({ length: 8 }, (_, index) => `Offer ${index + 1}: a second coffee is free until noon`)];
  const [top, height, fontSize, speed] = [1032, 48, 30, 120];
  const ticker = { widgetType: 'ticker', frame: { x: 0, y: top, w: WIDTH, h: height }, config: { items, fontSize, speed, color: '#ffffff' } };
  const file = join(bench.folder, 'ticker.json');
  writeFileSync(file, JSON.stringify({ ...still, widgets: [...still.widgets, ticker] }));
  const line = items.map(item => `${item} &ensp;•&ensp; `).join('');
  const style = `position:absolute;top:${top}px;white-space:pre;color:white;font:500 ${fontSize}px/${height}px Inter;will-change:transform`;
  const run = `document.fonts.ready.then(() => belt.animate({ transform: ['none', 'translateX(-50%)'] },
    { duration: belt.offsetWidth / 2 / ${speed} * 1000, iterations: Infinity }))`;
  const page = writePage(join(bench.folder, 'ticker.html'), `${html(still)}<div id="belt" style="${style}">${line}${line}</div><script>${run}</script>`);

  const measure = async program => {
    await sleep(3000);
    let [row, frames] = [screen.row(top + height / 2).data, 0];
    const timer = setInterval(() => {
      const before = row;
      row = screen.row(top + height / 2).data;
      frames += Number(!row.equals(before));
    }, 4);
    const sample = await usage(program, 6).finally(() => clearInterval(timer));
    if (frames === 0) throw new Error('The ticker stands still.');
    return { ...sample, frames };
  };
  const contenders = {
    Placard: () => alone(screen, () => startPlayer({ display: screen.display, args: [file], env: QUIET }), measure),
    Chromium: () => alone(screen, () => openKiosk(page), measure),
  };
  return rows('Menu with a ticker', await contest(contenders, ROUNDS));
}

/** Runs in the kiosk: fades each scene in over the last, on the compositor's thread. */
function slideShow(eachMs, duration) {
  const slides = [...document.querySelectorAll('body > div')];
  slides.forEach((slide, index) => Object.assign(slide.style, { willChange: 'opacity', opacity: index ? 0 : 1 }));
  let turn = 0;
  setInterval(() => {
    const [old, next] = [slides[turn % slides.length], slides[++turn % slides.length]];
    Object.assign(next.style, { zIndex: turn, opacity: 1 });
    next.animate({ opacity: [0, 1] }, { duration }).onfinish = () => (old.style.opacity = 0);
  }, eachMs);
}

async function promos(bench, screen, openKiosk) {
  progress('Player: three promos');
  const [folder, fade] = [join(bench.folder, 'promos'), { kind: 'fade', durationMs: FADE_MS }];
  mkdirSync(join(folder, 'photos'), { recursive: true });
  const documents = ['#ff0000', '#00ff00', '#0000ff'].map((fill, index) => {
    // The patch takes a new colour in every frame of a fade.
    const patch = { widgetType: 'shape', frame: { x: 0, y: 0, w: 64, h: 64 }, config: { shape: 'rect', fill } };
    const { canvas, widgets } = promo(index);
    return { canvas, widgets: [...widgets, patch], transitions: { in: fade, out: fade } };
  });
  const relative = path => {
    symlinkSync(path, join(folder, 'photos', basename(path)));
    return join('photos', basename(path));
  };
  for (const [index, document] of documents.entries()) {
    const text = JSON.stringify(document, (key, value) => (key === 'mediaId' ? relative(value) : value));
    writeFileSync(join(folder, `${index}.json`), text);
  }
  const script = `<script>(${slideShow})(${PROMO_MS}, ${FADE_MS})</script>`;
  const page = writePage(join(bench.folder, 'promos.html'), documents.map(html).join('') + script);

  const loopMs = documents.length * PROMO_MS;
  const measure = async program => {
    // Each scene has then been shown once, and the measured loop begins and ends between two fades.
    await sleep(loopMs - PROMO_MS / 2);
    const stop = watch(screen, PATCH);
    return { ...(await usage(program, loopMs / 1000)), frames: stop().length - 1 };
  };
  const args = [folder, '--seconds', String(PROMO_MS / 1000)];
  const contenders = {
    Placard: () => alone(screen, () => startPlayer({ display: screen.display, args, env: QUIET }), measure),
    Chromium: () => alone(screen, () => openKiosk(page), measure),
  };
  return rows('Three promos with fades', await contest(contenders, ROUNDS));
}

/** The floor for a player with no GPU: one thread that decodes and converts, never waits, and shows nothing. */
function decodeOnly(file) {
  const args = ['-benchmark', '-nostats', '-threads', '1', '-i', file, '-filter_threads', '1', '-pix_fmt', 'bgra'];
  const { stderr } = spawnSync('ffmpeg', [...args, '-f', 'null', '-'], { encoding: 'utf8' });
  const [, user, system] = /utime=([\d.]+)s stime=([\d.]+)s/.exec(stderr);
  return { cpu: ((Number(user) + Number(system)) / VIDEO_SECONDS) * 100 };
}

async function video(bench, screen, openKiosk) {
  progress('Player: video');
  const file = makeVideo(bench.folder);
  const page = writePage(join(bench.folder, 'video.html'), `<video src="${file}" autoplay muted loop></video>`);
  const mpv = ['--no-config', '--vo=x11', '--profile=sw-fast', `--geometry=${WIDTH}x${HEIGHT}+0+0`, '--loop', '--no-audio'];
  const lean = ['osc', 'ytdl', 'load-stats-overlay', 'load-osd-console', 'load-auto-profiles'].map(name => `--${name}=no`);
  const measure = async program => {
    await sleep(3000);
    const stop = watch(screen, PATCH);
    const sample = { ...(await usage(program, 6)), ...countFrames(stop()), program };
    if (sample.frames === 0) throw new Error('The video stands still.');
    return sample;
  };
  const contenders = {
    Placard: () => alone(screen, () => startPlayer({ display: screen.display, args: [file], env: QUIET }), measure),
    Chromium: () => alone(screen, () => openKiosk(page), measure),
    mpv: () => alone(screen, () => startPeer(bench, screen, 'mpv', [...mpv, ...lean, file]), measure),
    'FFmpeg to BGRA': () => decodeOnly(file),
  };
  const samples = await contest(contenders, ROUNDS);

  const counts = samples.Placard.map(({ program }) => /^Frames: (\d+) presented, (\d+) dropped$/m.exec(program.stdout()));
  if (counts.includes(null)) throw new Error('The player did not say how many frames it presented.');
  const [presented, dropped] = [1, 2].map(group => counts.reduce((sum, count) => sum + Number(count[group]), 0));
  const note = `By its own count of the video, start included, Placard presented ${presented} frames and dropped ${dropped}.`;
  return { rows: rows('1080p30 H.264, 8 Mbit/s', samples), note };
}

export async function player(bench) {
  const screen = await openScreen(bench);
  const setting = [bench, screen, kiosk(bench, screen)];
  const still = await stillMenu(...setting);
  const [ours, theirs] = still.starts;
  printTable([
    ['Start', 'Placard', 'Chromium', 'Placard / Chromium'],
    ['To the first picture, from the cache', ms(ours), ms(theirs), times(ours / theirs)],
  ]);
  const [band, fades, film] = [await menuWithTicker(...setting), await promos(...setting), await video(...setting)];
  const head = ['Work', 'Program', 'Memory', 'Placard / peer', 'CPU', 'Placard / peer', 'Frames', 'Dropped'];
  printTable([head, ...still.rows, ...band, ...fades, ...film.rows], 2);
  console.log(`${film.note}\n`);
}
