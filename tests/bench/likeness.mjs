// Whether two renderers drew the same scene. They smooth letters and scale photographs differently, so pictures are
// compared by the mean colours of small squares.
import { execFileSync } from 'node:child_process';
import { HEIGHT, WIDTH } from './scenes.mjs';

const SQUARE = 12;
const SQUARES = (WIDTH / SQUARE) * (HEIGHT / SQUARE);
/** A letter that is one pixel off moves a square's mean by less than this. */
const CHANNEL_TOLERANCE = 32;
/** Fewer than one wrong word covers. */
const MOST_OUTLIERS = 3;

/** Full-size PNG files as squares. */
export function thumbnails(files) {
  if (!files.every(file => file.readUInt32BE(16) === WIDTH && file.readUInt32BE(20) === HEIGHT)) {
    throw new Error(`A picture is not ${WIDTH}x${HEIGHT}.`);
  }
  // Takumi gives some files a palette. Without `format`, FFmpeg 5 scales those wrongly after one that has none.
  const filter = `format=rgb24,scale=iw/${SQUARE}:ih/${SQUARE}:flags=area`;
  const args = `-v error -xerror -f png_pipe -i - -vf ${filter} -f rawvideo -pix_fmt rgb24 -`.split(' ');
  const pixels = execFileSync('ffmpeg', args, { input: Buffer.concat(files), maxBuffer: Infinity });
  if (pixels.length !== files.length * SQUARES * 3) throw new Error('Not every picture could be decoded.');
  return files.map((_, index) => pixels.subarray(index * SQUARES * 3, (index + 1) * SQUARES * 3));
}

function outliers(a, b) {
  const isOff = at => Math.abs(a[at] - b[at]) > CHANNEL_TOLERANCE;
  let count = 0;
  for (let at = 0; at < a.length; at += 3) count += isOff(at) || isOff(at + 1) || isOff(at + 2);
  return count;
}

/** Throws unless each thumbnail is like its counterpart, and unlike the next one's, which shows that the check can fail. */
export function assertAlike(what, ours, theirs) {
  ours.forEach((picture, index) => {
    const [same, next] = [index, (index + 1) % theirs.length].map(other => outliers(picture, theirs[other]));
    if (same > MOST_OUTLIERS) throw new Error(`${what}: picture ${index} differs in ${same} squares.`);
    if (next <= MOST_OUTLIERS) throw new Error(`${what}: picture ${index} cannot be told from the next.`);
  });
}
