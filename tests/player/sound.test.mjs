// Sound, through ALSA's `file` plugin, which writes what a device would be given.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { VIDEO_TOLERANCE } from "../support/media.mjs";
import { isNear } from "../support/pictures.mjs";
import { until } from "../support/wait.mjs";
import { rig } from "./rig.mjs";
import { BLUE, RED, film, plain } from "./scenes.mjs";

const RATE = 48_000;

function ffmpeg(folder, args) {
  execFileSync("ffmpeg", ["-v", "error", ...args.split(" ")], { cwd: folder });
  return readFileSync(join(folder, args.split(" ").at(-1)));
}

/** Two seconds of red with 440 Hz, then two of blue with 880 Hz, at half of full scale. */
function clip(folder) {
  const picture = "color=red:s=64x36:d=2[a];color=blue:s=64x36:d=2[b];[a][b]concat";
  const sound = "aevalsrc=0.5*sin(2*PI*440*t*(1+gte(t\\,2))):d=4";
  return ffmpeg(folder, `-f lavfi -i ${picture} -f lavfi -i ${sound} clip.mp4`);
}

/** A sound device of the test's own. It is plugged in by writing the only configuration that ALSA reads. */
function loudspeaker(folder) {
  const [config, recording] = ["alsa.conf", "heard.raw"].map((name) => join(folder, name));
  const file = `{ type file format raw file "${recording}" slave.pcm { type null } }`;
  writeFileSync(config, "");
  /** The amplitude of a pitch in the last tenth of a second. */
  function level(hertz) {
    const bytes = readFileSync(recording);
    const [count, end] = [RATE / 10, bytes.length - (bytes.length % 4)];
    const left = Array.from({ length: count }, (_, at) => bytes.readInt16LE(end - (count - at) * 4) / 32768);
    const along = (wave) => left.reduce((sum, sample, at) => sum + sample * wave((2 * Math.PI * hertz * at) / RATE), 0);
    return (2 * Math.hypot(along(Math.sin), along(Math.cos))) / count;
  }
  return {
    env: { ALSA_CONFIG_PATH: config },
    plugIn() {
      writeFileSync(config, `pcm.default { type plug slave { pcm ${file} format S16_LE rate ${RATE} channels 2 } }`);
    },
    /** Whether each pitch has the given amplitude. */
    plays: (levels) => Object.entries(levels).every(([hertz, wanted]) => Math.abs(level(hertz) - wanted) < 0.03),
  };
}

test("a video's sound goes with its picture, over the loop's own, at the program's volume", async (t) => {
  const { mock, folder, start, middle } = await rig(t);
  const { env, plugIn, plays } = loudspeaker(folder);
  const blob = mock.blob(clip(folder));
  const sound = mock.blob(ffmpeg(folder, "-f lavfi -i aevalsrc=0.25*sin(2*PI*1500*t):d=1 music.mp3"));
  const loud = { scn_1: film(blob, { config: { muted: false } }) };
  const shows = (color) => isNear(middle(), color, VIDEO_TOLERANCE);
  plugIn();
  mock.play(loud);
  start({ env });
  await until("the low tone with red", () => shows(RED) && plays({ 440: 0.5, 880: 0 }));
  await until("the high tone with blue", () => shows(BLUE) && plays({ 440: 0, 880: 0.5 }));
  mock.play(loud, { sound });
  await until("both sounds", () => plays({ 440: 0.5, 1500: 0.25 }));
  mock.play(loud, { sound, volume: 40 });
  await until("both sounds, softer", () => plays({ 880: 0.2, 1500: 0.1 }));
  mock.play({ scn_2: film(blob) }, { sound });
  await until("a muted video", () => plays({ 440: 0, 880: 0, 1500: 0.25 }));
  mock.play({ scn_3: plain(RED) }, { sound: mock.blob(Buffer.from("no sound")) });
  await mock.reports("the damaged sound", ({ faults }) => /sound cannot be played/.test(faults));
  await until("silence", () => plays({ 440: 0, 880: 0, 1500: 0 }));
  mock.play({ scn_3: plain(RED) });
  await mock.reports("no fault", ({ faults }) => faults.length === 0);
});

test("with no sound device a video plays and nothing is wrong, and a device that comes later is used", async (t) => {
  const { mock, folder, start, middle } = await rig(t);
  const { env, plugIn, plays } = loudspeaker(folder);
  const revision = mock.play({ scn_1: film(mock.blob(clip(folder)), { config: { muted: false } }) });
  const player = start({ env });
  await player.logged(/playing without sound/);
  for (const color of [RED, BLUE]) await until(`${color}`, () => isNear(middle(), color, VIDEO_TOLERANCE));
  assert.deepEqual((await mock.shows(revision)).faults, []);
  assert.doesNotMatch(player.stderr(), /(WARN|ERROR) placard|ALSA lib/);
  plugIn();
  await until("the tone", () => plays({ 440: 0.5 }));
});
