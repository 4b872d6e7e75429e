// The benchmark's video. A patch in its corner numbers the frames, so any player's can be counted on the screen.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { HEIGHT, PHOTOS, WIDTH } from './scenes.mjs';

const FPS = 30;
const BITS_PER_SECOND = 8e6;
/** Red, green and blue each hold one digit of the frame's number, to the base three. */
const NUMBERS = 27;
const CLIP_FRAMES = NUMBERS * 5;
const REPEATS = 4;

/** A pixel of the patch. */
export const PATCH = [32, 32];
export const VIDEO_SECONDS = (CLIP_FRAMES * REPEATS) / FPS;

/** Makes a 1080p30 H.264 file of 8 Mbit/s: a pan across a photograph, with grain. */
export function makeVideo(folder) {
  const [clip, video] = ['clip.mp4', 'video.mp4'].map(name => join(folder, name));
  const ffmpeg = (...args) => execFileSync('ffmpeg', ['-v', 'error', ...args]);
  const digit = place => `127*mod(floor(N/${place}),3)`;
  const yuv = 'scale=out_color_matrix=bt709:out_range=tv,format=yuv420p';
  const graph = [
    `${yuv},loop=-1:1,setpts=N/${FPS}/TB,crop=${WIDTH}:${HEIGHT}:n*4:n*2,noise=c0s=6:c0f=t[pan]`,
    `color=s=64x64:r=${FPS},format=gbrp,geq=r='${digit(1)}':g='${digit(3)}':b='${digit(9)}',${yuv}[patch]`,
    '[pan][patch]overlay',
  ];
  const colors = ['-colorspace', 'bt709', '-color_primaries', 'bt709', '-color_trc', 'bt709'];
  const rate = ['-b:v', '-maxrate', '-bufsize'].flatMap(option => [option, String(BITS_PER_SECOND)]);
  const source = ['-framerate', String(FPS), '-i', PHOTOS.at(-1), '-filter_complex', graph.join(';')];
  ffmpeg(...source, '-frames:v', String(CLIP_FRAMES), '-c:v', 'libx264', '-preset', 'veryfast', ...rate, ...colors, clip);
  ffmpeg('-stream_loop', String(REPEATS - 1), '-i', clip, '-c', 'copy', '-movflags', '+faststart', video);
  const share = (statSync(video).size * 8) / VIDEO_SECONDS / BITS_PER_SECOND;
  if (Math.abs(share - 1) > 0.1) throw new Error(`The video has ${share.toFixed(2)} times the bit rate that it should.`);
  return video;
}

/** From the colours that the patch took: how many frames reached the screen, and how many between them did not. */
export function countFrames(colors) {
  const numbers = colors.map(color => color.reduceRight((number, channel) => number * 3 + Math.round(channel / 127), 0));
  const steps = numbers.slice(1).map((number, index) => (number - numbers[index] + NUMBERS) % NUMBERS);
  const moves = steps.filter(step => step > 0);
  return { frames: moves.length, dropped: moves.reduce((sum, step) => sum + step - 1, 0) };
}
