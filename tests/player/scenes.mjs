// Small scenes and pictures whose pixels are easy to foretell.

import { readFileSync } from "node:fs";
import { PNG } from "pngjs";

export const [RED, GREEN, BLUE, YELLOW] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 0],
];
export const INTER = readFileSync(new URL("../../assets/fonts/inter/Inter.ttf", import.meta.url));
export const FADE = { in: { kind: "fade", durationMs: 600 }, out: { kind: "fade", durationMs: 600 } };

export const widget = (widgetType, [x, y, w, h], config) => ({ widgetType, frame: { x, y, w, h }, config });
export const box = (frame, color) => widget("shape", frame, { shape: "rect", fill: `rgb(${color})` });

/** A document on green, which its widgets usually hide. */
export function document(widgets, { width = 640, height = 360, transitions } = {}) {
  return { canvas: { width, height, backgroundColor: "lime" }, widgets, transitions };
}

/** A source that the player composes. */
export const scene = (document, { media = {}, fonts = [] } = {}) => ({ scene: { document, media, fonts } });

/** A source of one colour. */
export const plain = (color, transitions) => scene(document([box([0, 0, 640, 360], color)], { transitions }));

/** A source filled by a picture. */
export function photo(blob, transitions) {
  const image = widget("image", [0, 0, 640, 360], { mediaId: "med_1", fit: "fill" });
  return scene(document([image], { transitions }), { media: { med_1: { blob } } });
}

/** A source filled by a video, with further widgets over it. */
export function film(blob, { config, over = [], transitions } = {}) {
  const video = widget("video", [0, 0, 640, 360], { mediaId: "med_1", ...config });
  return scene(document([video, ...over], { transitions }), { media: { med_1: { blob, kind: "video" } } });
}

/** A PNG of one colour, stored plainly so that its length follows its size. */
export function png(color, width = 64, height = 36) {
  const picture = new PNG({ width, height });
  return PNG.sync.write(Object.assign(picture, { data: picture.data.fill(Buffer.from([...color, 255])) }), {
    deflateLevel: 0,
  });
}

/** The red, green and blue of one pixel of a picture. */
export const pixel = ({ width, data }, x, y) => [...data.subarray((y * width + x) * 4).subarray(0, 3)];

/** A picture after so many degrees clockwise. */
export function turned(picture, degrees) {
  if (degrees === 0) return picture;
  const { width, height } = picture;
  const data = Buffer.alloc(picture.data.length);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      data.writeUInt32LE(picture.data.readUInt32LE((y * width + x) * 4), (x * height + height - 1 - y) * 4);
    }
  }
  return turned({ width: height, height: width, data }, degrees - 90);
}
