// Draws every widget's variants and every starter scene on a real server, and writes the two sheets in docs/.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { upload } from './support/media.mjs';
import { repository, startServer } from './support/server.mjs';
import { until } from './support/wait.mjs';

/** A Friday morning, when the sample rooms are busy and the sample countdowns have not run out. */
const AT = '2030-04-19T10:10:00Z';
const PAGE = `<body style="margin:0;padding:12vh 8vw;background:#0f766e;color:white;font:5vw sans-serif">
  <h1>A web page</h1>As the server's browser saw it.`;

const folder = await mkdtemp(join(tmpdir(), 'placard-sheet-'));
const site = createServer((_, response) => response.setHeader('content-type', 'text/html').end(PAGE));
await once(site.listen(0, '127.0.0.1'), 'listening');
const server = await startServer({ args: ['--allow-fetch', '127.0.0.1/32', '--credential-rate', '10000'] });
const run = (program, ...args) => execFileSync(program, args.flat(), { cwd: folder });
const render = (input, width) => server.call('POST', '/v1/renders', { ...input, width, at: AT });

/** What stands in for the ids in the variants, by widget type. */
async function samples() {
  const image = await upload(server, 'lake.svg', await readFile(join(repository, 'assets/demo/pictures/lake.svg')));
  await writeFile(join(folder, 'poster.jpg'), await render({ starterId: 'welcome-hotel', format: 'jpeg' }, 720));
  run('ffmpeg', '-v error -loop 1 -t 1 -i poster.jpg -pix_fmt yuv420p clip.mp4'.split(' '));
  await writeFile(join(folder, 'pages.rtf'), String.raw`{\rtf1\ansi\b\fs150 A document\par\b0\fs90 Page one\par}`);
  run('soffice', `-env:UserInstallation=file://${folder}/office`, '--headless', '--convert-to', 'pdf', 'pages.rtf');
  const file = async name => ({ mediaId: await upload(server, name, await readFile(join(folder, name))) });
  const url = `http://127.0.0.1:${site.address().port}/`;
  const link = await server.call('POST', '/v1/web-links', { name: 'Page', url });
  await until('the snapshot', async () => (await server.call('GET', `/v1/media/${link.id}`)).state !== 'processing');
  const items = [{ contentId: image }];
  const playlist = await server.call('POST', '/v1/playlists', { name: 'Pictures', items });
  return {
    image: await file('poster.jpg'),
    video: await file('clip.mp4'),
    document: await file('pages.pdf'),
    web: { mediaId: link.id },
    playlist: { playlistId: playlist.id },
  };
}

/** Arguments for `montage`: a picture under its label. */
async function tile(label, picture) {
  const name = `${label.replace(/\W+/g, '-')}.png`;
  await writeFile(join(folder, name), picture);
  return ['-label', label, name];
}

function montage(tiles, columns, output) {
  const font = join(repository, 'assets/fonts/inter/Inter.ttf');
  const style = ['-font', font, ...'-pointsize 14 -fill #f4f4f5 -background #3f3f46 -geometry +8+8'.split(' ')];
  run('montage', style, tiles.flat(), '-tile', `${columns}x`, output);
}

function publish(parts, name) {
  const jpeg = '-background #3f3f46 -gravity center -append -strip -define jpeg:extent=550kb'.split(' ');
  run('convert', parts, jpeg, join(repository, 'docs', name));
}

async function drawWidgets() {
  const [ids, tiles] = [await samples(), []];
  for (const { widgetType } of (await server.call('GET', '/v1/widgets')).items) {
    for (const { name, config } of (await server.call('GET', `/v1/widgets/${widgetType}`)).previewVariants) {
      const isStrip = widgetType === 'ticker';
      const frame = isStrip ? { x: 0, y: 290, w: 1280, h: 140 } : { x: 48, y: 48, w: 1184, h: 624 };
      const canvas = { width: 1280, height: 720, backgroundColor: config.shadow ? '#5b8db8' : '#f4f4f5' };
      const widgets = [{ widgetType, frame, config: { ...config, ...ids[widgetType] } }];
      tiles.push(await tile(`${widgetType}: ${name}`, await render({ document: { canvas, widgets } }, 320)));
    }
  }
  montage(tiles, 6, 'widgets.png');
  publish(['widgets.png'], 'widgets.jpg');
}

async function drawStarters() {
  for (const [orientation, width, columns] of [['landscape', 640, 3], ['portrait', 265, 7]]) {
    const tiles = [];
    for (const { id } of (await server.call('GET', `/v1/starter-scenes?orientation=${orientation}`)).items) {
      tiles.push(await tile(id, await render({ starterId: id }, width)));
    }
    montage(tiles, columns, `${orientation}.png`);
  }
  publish(['landscape.png', 'portrait.png'], 'starters.jpg');
}

try {
  await server.call('PATCH', '/v1/organization', { timeZone: 'UTC', locale: 'en-GB' });
  await drawWidgets();
  await drawStarters();
} finally {
  site.close();
  await server.close();
  await rm(folder, { recursive: true });
}
