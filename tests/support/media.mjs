// Makes videos, documents and sounds whose every frame tells from its pixels which one it is, and uploads them.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { encodePng, pixelOf } from './pictures.mjs';
import { until } from './wait.mjs';

export const FRAME_RATE = 25;
/** How far two encodings and a conversion from YUV may move a flat colour's channel. */
export const VIDEO_TOLERANCE = 12;
const [WIDTH, HEIGHT, BITS] = [320, 180, 10];

function ffmpeg(args, extension, input) {
  const folder = mkdtempSync(join(tmpdir(), 'placard-media-'));
  try {
    execFileSync('ffmpeg', ['-v', 'error', ...args.split(' '), join(folder, `out.${extension}`)], { input });
    return readFileSync(join(folder, `out.${extension}`));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function flat(color) {
  return Buffer.alloc(WIDTH * HEIGHT * 4, Buffer.from([...color, 255]));
}

/** A 16:9 PNG of one colour. */
export function pictureFile(color) {
  return encodePng({ width: WIDTH, height: HEIGHT, data: flat(color) });
}

/** A 16:9 MP4 of one colour, with each frame's number as black and white bars in its top right quarter. */
export function videoFile(color, seconds, { hasSound = false } = {}) {
  const barWidth = WIDTH / 2 / BITS;
  const frames = Array.from({ length: seconds * FRAME_RATE }, (_, number) => {
    const frame = flat(color);
    for (let y = 0; y < HEIGHT / 2; y++) {
      for (let bit = 0; bit < BITS; bit++) {
        const start = (y * WIDTH + WIDTH / 2 + bit * barWidth) * 4;
        frame.fill((number >> bit) & 1 ? 255 : 0, start, start + barWidth * 4);
      }
    }
    return frame;
  });
  const inputs = `-f rawvideo -pix_fmt rgb0 -s ${WIDTH}x${HEIGHT} -r ${FRAME_RATE} -i -${hasSound ? ` -f lavfi -i sine=d=${seconds}` : ''}`;
  const colors = '-vf scale=out_color_matrix=bt709 -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1';
  return ffmpeg(`${inputs} ${colors} -pix_fmt yuv420p -c:v libx264 -preset veryfast -g ${FRAME_RATE}`, 'mp4', Buffer.concat(frames));
}

/** Whether a file is an MP4. */
export function isVideo(file) {
  return file.includes('ftyp');
}

/** The number of the frame of a `videoFile` that a picture shows, in `area` if it does not fill it. */
export function frameNumber(picture, [x, y, w, h] = [0, 0, picture.width, picture.height]) {
  const isSet = bit => pixelOf(picture, x + (w / 2) * (1 + (bit + 0.5) / BITS), y + h / 4)[1] > 127;
  return Array.from({ length: BITS }, (_, bit) => Number(isSet(bit)) << bit).reduce((sum, value) => sum + value);
}

/** An animated 16:9 GIF with a frame of each colour. */
export function gifFile(colors, framesPerSecond) {
  const input = `-f rawvideo -pix_fmt rgba -s ${WIDTH}x${HEIGHT} -r ${framesPerSecond} -i -`;
  return ffmpeg(`${input} -vf split[a][b];[a]palettegen[p];[b][p]paletteuse`, 'gif', Buffer.concat(colors.map(flat)));
}

/** An MP3 of one tone. */
export function soundFile(seconds) {
  return ffmpeg(`-f lavfi -i sine=d=${seconds}`, 'mp3');
}

/** A 16:9 PDF with a page of each colour. */
export function documentFile(colors) {
  const pages = colors.flatMap((color, index) => {
    const paint = `${color.map(channel => (channel / 255).toFixed(4)).join(' ')} rg 0 0 ${WIDTH} ${HEIGHT} re f`;
    return [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 ${WIDTH} ${HEIGHT}] /Resources << >> /Contents ${4 + 2 * index} 0 R >>`,
      `<< /Length ${paint.length} >>\nstream\n${paint}\nendstream`,
    ];
  });
  const kids = colors.map((_, index) => `${3 + 2 * index} 0 R`).join(' ');
  const objects = ['<< /Type /Catalog /Pages 2 0 R >>', `<< /Type /Pages /Kids [${kids}] /Count ${colors.length} >>`, ...pages];
  let [body, table] = ['%PDF-1.4\n', `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`];
  objects.forEach((object, index) => {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  });
  return Buffer.from(`${body}${table}trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`);
}

/** Uploads a file, waits until it has been converted, and gives its id. */
export async function upload(server, name, file) {
  const { id } = await server.call('POST', `/v1/media?name=${encodeURIComponent(name)}`, file);
  const { state, failure } = await until(`${name} to be converted`, async () => {
    const item = await server.call('GET', `/v1/media/${id}`);
    return item.state !== 'processing' && item;
  });
  if (state !== 'ready') throw new Error(`${name} is ${state}: ${failure}`);
  return id;
}
