// Playlists of pictures, videos and documents on real screens of both kinds, watched from outside.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as breathe } from 'node:timers/promises';
import { FRAME_RATE, VIDEO_TOLERANCE, documentFile, frameNumber, pictureFile, upload, videoFile } from '../support/media.mjs';
import { decodePng, isNear, pixelOf } from '../support/pictures.mjs';
import { until } from '../support/wait.mjs';
import { rig } from './rig.mjs';

const SCREEN = { width: 640, height: 360 };
/** All have this much red, and so has every blend of two. A blank frame, or a dip towards one, has not. */
const RED = 170;
const COLORS = {
  picture: [RED, 40, 40],
  'page 1': [RED, 220, 220],
  'page 2': [RED, 130, 40],
  'page 3': [RED, 220, 130],
  'other picture': [RED, 40, 130],
  video: [RED, 220, 40],
  'repeated video': [RED, 40, 220],
};
const PAGES = ['page 1', 'page 2', 'page 3'];
const [VIDEO_SECONDS, REPEATED_SECONDS, PAGE_SECONDS] = [4, 2, 3];

const nameOf = color => Object.keys(COLORS).find(name => isNear(color, COLORS[name], VIDEO_TOLERANCE));

/**
 * Reads the screens as fast as it can, failing at the first blank frame, until each has gone through `count` whole turns.
 * Gives each screen's turns: what showed, for how long, and the frame numbers that it went through.
 */
async function watch(displays, count) {
  const [logs, deadline] = [displays.map(() => []), performance.now() + 120_000];
  // The first turn was seen only in part, and the last is still on.
  while (logs.some(turns => turns.length < count + 2)) {
    const now = performance.now();
    assert.ok(now < deadline, `the screens stopped at ${logs.map(turns => turns.map(turn => turn.name)).join(' and ')}`);
    displays.forEach(({ name: display, screen }, index) => {
      const [turns, row] = [logs[index], screen.row(SCREEN.height / 4)];
      const colors = [pixelOf(row, 20, 0), screen.pixel(SCREEN.width / 2, SCREEN.height * 0.75), screen.pixel(SCREEN.width - 40, SCREEN.height - 20)];
      for (const color of colors) assert.ok(Math.abs(color[0] - RED) <= VIDEO_TOLERANCE, `${display} showed ${color} after ${turns.at(-1)?.name}`);
      const name = nameOf(colors[0]);
      if (!name) return;
      if (name !== turns.at(-1)?.name) turns.push({ name, sinceMs: now, frames: [] });
      const [{ frames }, frame] = [turns.at(-1), frameNumber(row)];
      if (frame !== frames.at(-1)) frames.push(frame);
    });
    await breathe();
  }
  return logs.map(turns => turns.slice(1, count + 1).map((turn, index) => ({ ...turn, seconds: (turns[index + 2].sinceMs - turn.sinceMs) / 1000 })));
}

/** A loop's turns, which were watched from anywhere, beginning with the picture. */
function fromPicture(turns) {
  const first = turns.findIndex(turn => turn.name === 'picture');
  return [...turns.slice(first), ...turns.slice(0, first)];
}

for (const [renderer, decoders] of [['cpu', ''], ['gpu', '?decoders=1']]) {
  test(`media on the ${renderer} player, and in a browser with ${decoders ? 'one decoder' : 'all its decoders'}`, async t => {
    const { server, native, browser } = await rig(t, SCREEN);
    const [picture, video, repeated, pages, other] = await Promise.all([
      upload(server, 'picture.png', pictureFile(COLORS.picture)),
      upload(server, 'video.mp4', videoFile(COLORS.video, VIDEO_SECONDS, { hasSound: true })),
      upload(server, 'repeated.mp4', videoFile(COLORS['repeated video'], REPEATED_SECONDS)),
      upload(server, 'pages.pdf', documentFile(PAGES.map(page => COLORS[page]))),
      upload(server, 'other.png', pictureFile(COLORS['other picture'])),
    ]);
    const web = await server.call('POST', '/v1/web-displays', { name: 'Browser', contentId: picture });
    const [player, kiosk] = await Promise.all([native(renderer), browser(web.connectionUrl + decoders)]);
    const paired = await server.call('POST', '/v1/displays/pair', { code: player.code, name: 'Player', contentId: picture });
    const displays = [{ name: 'the player', id: paired.id, screen: player.screen }, { name: 'the browser', id: web.id, screen: kiosk }];

    async function assign(contentId) {
      await server.call('POST', '/v1/programs', { target: { all: true }, contentId });
      for (const { name, id, screen } of displays) {
        await until(`${name} to play`, async () => (await server.call('GET', `/v1/displays/${id}`)).playing?.upToDate && nameOf(screen.pixel(20, 20)));
      }
    }
    const play = async items => assign((await server.call('POST', '/v1/playlists', { name: 'Playlist', items })).id);

    await t.test('screenshots show the video, and not its poster', async () => {
      await assign(video);
      for (const { name, id } of displays) {
        const frames = new Set();
        await until(`screenshots of two frames from ${name}`, async () => {
          const shot = decodePng(await server.call('POST', `/v1/displays/${id}/screenshot`, {}));
          assert.equal(nameOf(pixelOf(shot, 20, 20)), 'video');
          return frames.add(frameNumber(shot)).size > 1;
        });
      }
    });

    await t.test('picture, PDF, picture, video and video on repeat follow each other with no blank frame, and the PDF starts at page 1', async () => {
      await play([
        { contentId: picture, durationSeconds: 2 },
        { contentId: pages, secondsPerPage: PAGE_SECONDS },
        { contentId: other, durationSeconds: 2 },
        { contentId: video },
        { contentId: repeated, durationSeconds: 3 * REPEATED_SECONDS },
      ]);
      for (const turns of (await watch(displays, Object.keys(COLORS).length)).map(fromPicture)) {
        assert.deepEqual(turns.map(turn => turn.name), Object.keys(COLORS));
        for (const { name, seconds } of turns.slice(1, 1 + PAGES.length)) assert.equal(Math.round(seconds / PAGE_SECONDS), 1, `${name} lasted ${seconds} s`);
        const [once, thrice] = turns.slice(-2).map(turn => turn.frames);
        assert.ok(new Set(once).size > FRAME_RATE / 2, `the video went through the frames ${once}`);
        const wraps = thrice.filter((frame, index) => frame < thrice[index - 1] - FRAME_RATE / 2);
        assert.ok(wraps.length >= 2, `the repeated video went through the frames ${thrice}`);
      }
    });
  });
}
