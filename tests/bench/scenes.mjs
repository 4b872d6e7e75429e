// The four benchmark scenes. A seed decides their words, colours and photographs; their layout is fixed.
import { readFileSync } from 'node:fs';
import { until } from '../support/wait.mjs';

export const WIDTH = 1920;
export const HEIGHT = 1080;

/** Photographs from Debian's `mate-backgrounds`, of two to five megapixels. A scene names one by its path. */
export const PHOTOS = ['Blinds', 'Dune', 'Garden', 'LadyBird', 'RainDrops', 'TwoWings'].map(
  name => `/usr/share/backgrounds/mate/nature/${name}.jpg`,
);

const QUALITIES = 'Fresh Smoked Wild Golden Roasted Spiced Crispy Baked Sweet Grilled Warm Alpine'.split(' ');
const FLAVOURS = 'lemon ginger walnut pepper garlic honey fennel cherry tomato basil mango quince'.split(' ');
const DISHES = 'salad soup tart risotto waffle bagel curry noodles toast pie gnocchi cake'.split(' ');
const DAYS = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');

/** The random choices for one document. */
function chooser(seed) {
  let state = seed;
  const below = limit => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    return Math.floor((((mixed ^ (mixed >>> 13)) >>> 0) / 2 ** 32) * limit);
  };
  const one = items => items[below(items.length)];
  return {
    dish: () => `${one(QUALITIES)} ${one(FLAVOURS)} ${one(DISHES)}`,
    price: () => `€${3 + below(20)}.${below(10)}0`,
    hours: () => `${one(DAYS)} from ${7 + below(5)}:${below(6)}0 to ${14 + below(9)}:00`,
    /** Each channel lies between `least` and `least + 40`. */
    color: least => `#${[0, 1, 2].map(() => (least + below(41)).toString(16).padStart(2, '0')).join('')}`,
    photo: index => PHOTOS[(seed + index) % PHOTOS.length],
  };
}

const widget = (widgetType, [x, y, w, h], config) => ({ widgetType, frame: { x, y, w, h }, config });
const panel = (frame, fill, cornerRadius) => widget('shape', frame, { shape: 'rect', fill, cornerRadius });
const photo = (frame, mediaId, cornerRadius) => widget('image', frame, { mediaId, fit: 'cover', cornerRadius });
const text = (frame, content, fontSize, fontWeight, color, align = 'center') =>
  widget('text', frame, { content, fontSize, fontWeight, color, align });
const range = length => Array.from({ length }, (_, index) => index);

const scene = widgets => seed => {
  const pick = chooser(seed);
  return { canvas: { width: WIDTH, height: HEIGHT, backgroundColor: pick.color(10) }, widgets: widgets(pick) };
};

/** Two large texts. */
export const notice = scene(pick => [
  text([60, 300, 1800, 260], pick.dish(), 140, 700, '#ffffff'),
  text([60, 600, 1800, 140], pick.hours(), 80, 400, pick.color(200)),
]);

/** 55 texts on three panels. */
export const menu = scene(pick => [
  text([60, 30, 1800, 150], pick.hours(), 88, 700, '#ffffff'),
  ...range(3).flatMap(column => {
    const [x, accent] = [60 + column * 610, pick.color(200)];
    const row = y => [
      text([x + 30, y, 400, 70], pick.dish(), 30, 400, '#ffffff', 'left'),
      text([x + 430, y, 120, 70], pick.price(), 30, 700, accent, 'right'),
    ];
    return [panel([x, 210, 580, 820], pick.color(55), 24), ...range(9).flatMap(index => row(240 + index * 86))];
  }),
]);

/** A full photograph, a translucent panel and two texts. */
export const promo = scene(pick => [
  photo([0, 0, WIDTH, HEIGHT], pick.photo(0), 0),
  panel([100, 680, 1400, 300], `${pick.color(0)}a0`, 32),
  text([150, 710, 1300, 140], pick.dish(), 96, 700, '#ffffff', 'left'),
  text([150, 860, 1300, 80], pick.hours(), 52, 400, pick.color(200), 'left'),
]);

/** Six rounded photographs and seven texts. */
export const collage = scene(pick => [
  text([60, 20, 1800, 120], pick.hours(), 72, 700, '#ffffff'),
  ...range(6).flatMap(index => {
    const [x, y] = [60 + (index % 3) * 610, 150 + Math.floor(index / 3) * 460];
    return [photo([x, y, 580, 380], pick.photo(index), 28), text([x, y + 385, 580, 60], pick.dish(), 36, 400, '#ffffff')];
  }),
]);

/** Uploads the photographs. It gives the function that makes a document name them by their ids. */
export async function uploadPhotos(server) {
  const ids = new Map();
  for (const path of PHOTOS) {
    const { id } = await server.call('POST', '/v1/media?name=photo.jpg', readFileSync(path));
    await until(`${path} to be ready`, async () => (await server.call('GET', `/v1/media/${id}`)).state === 'ready');
    ids.set(path, id);
  }
  return document => JSON.parse(JSON.stringify(document, (key, value) => (key === 'mediaId' ? ids.get(value) : value)));
}

/** Creates and publishes a scene, and gives its id. */
export async function publish(server, document) {
  const { id } = await server.call('POST', '/v1/scenes', { name: 'Benchmark', document });
  await server.call('POST', `/v1/scenes/${id}/publish`, {});
  return id;
}
