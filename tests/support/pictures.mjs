// Reads pictures, and judges by the picture tolerance whether two are the same.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { repository } from './server.mjs';
import { until } from './wait.mjs';

/** The picture tolerance, as in shared/render/tests/render/tolerance.rs: how far a channel may be off, in how many pixels. */
const CHANNEL_TOLERANCE = 4;
const OUTLIER_SHARE = 0.0005;
const FAILURES = join(repository, 'target/picture-failures');

/** A PNG file as `{width, height, data}`, with red, green, blue and alpha, row by row. */
export function decodePng(file) {
  const { width, height, data } = PNG.sync.read(file);
  return { width, height, data };
}

/** A picture as a PNG file. */
export function encodePng(picture) {
  return PNG.sync.write(picture);
}

/** One pixel's red, green and blue. */
export function pixelOf({ width, data }, x, y) {
  const at = (Math.floor(y) * width + Math.floor(x)) * 4;
  return [...data.subarray(at, at + 3)];
}

/** Whether no channel of two colours differs by more than `tolerance`. */
export function isNear(color, other, tolerance = CHANNEL_TOLERANCE) {
  return color.every((channel, index) => Math.abs(channel - other[index]) <= tolerance);
}

/** The picture turned clockwise by a multiple of 90 degrees. */
export function turned(picture, degrees) {
  if (degrees === 0) return picture;
  const { width, height, data } = picture;
  const quarter = Buffer.alloc(data.length);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) quarter.writeUInt32LE(data.readUInt32LE((y * width + x) * 4), (x * height + height - 1 - y) * 4);
  }
  return turned({ width: height, height: width, data: quarter }, degrees - 90);
}

/** The offsets of the pixels in which two pictures of one size are further apart than the tolerance. */
function outliers({ data: a }, { data: b }) {
  const found = [];
  for (let at = 0; at < a.length; at += 4) {
    const distance = Math.max(Math.abs(a[at] - b[at]), Math.abs(a[at + 1] - b[at + 1]), Math.abs(a[at + 2] - b[at + 2]));
    if (distance > CHANNEL_TOLERANCE) found.push(at);
  }
  return found;
}

/** Whether two pictures count as the same. */
export function areAlike(a, b) {
  return a.width === b.width && a.height === b.height && outliers(a, b).length <= a.width * a.height * OUTLIER_SHARE;
}

/** Fails unless two pictures count as the same, and then leaves both, and the outliers in red, to be looked at. */
export function assertAlike(actual, expected, what) {
  if (areAlike(actual, expected)) return;
  const [size, expectedSize] = [actual, expected].map(({ width, height }) => `${width}x${height}`);
  if (size !== expectedSize) throw new Error(`${what} is ${size}, not ${expectedSize}`);
  const found = outliers(actual, expected);
  const map = { ...expected, data: expected.data.map(channel => channel / 4 + 192) };
  found.forEach(at => map.data.set([255, 0, 0], at));
  const stem = join(FAILURES, what.replace(/\W+/g, '-'));
  mkdirSync(FAILURES, { recursive: true });
  for (const [name, picture] of Object.entries({ actual, expected, outliers: map })) writeFileSync(`${stem}.${name}.png`, encodePng(picture));
  throw new Error(`${what} has ${found.length} outliers: see ${stem}.*.png`);
}

/** Waits until `grab` gives a picture that counts as the same as `expected`. */
export async function becomesAlike(grab, expected, what) {
  await until(what, async () => areAlike(await grab(), expected), { everyMs: 200 }).catch(async () => assertAlike(await grab(), expected, what));
}
