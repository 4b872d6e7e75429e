// A scene document as absolutely placed boxes, for the peers: as HTML, and as the node tree that Takumi takes.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../support/server.mjs';

export const FONT = join(repository, 'assets/fonts/inter/Inter.ttf');

const px = length => `${length}px`;

function node({ widgetType, frame, config }) {
  const place = { position: 'absolute', left: px(frame.x), top: px(frame.y), width: px(frame.w), height: px(frame.h) };
  const box = { ...place, ...(config.cornerRadius && { borderRadius: px(config.cornerRadius) }) };
  if (widgetType === 'image') return { type: 'image', src: config.mediaId, style: { ...box, objectFit: config.fit } };
  if (widgetType === 'shape') return { type: 'container', style: { ...box, backgroundColor: config.fill } };
  const letters = { fontSize: px(config.fontSize), fontWeight: config.fontWeight, color: config.color };
  // Every text is one line, which a line as high as its frame centres with no second box.
  const line = { lineHeight: px(frame.h), textAlign: config.align };
  return { type: 'text', text: config.content, style: { ...box, ...letters, ...line } };
}

/** The document as Takumi's nodes. */
export function nodes({ canvas, widgets }) {
  const size = { position: 'absolute', width: px(canvas.width), height: px(canvas.height) };
  // Placard keeps Inter's optical size at its default, where a browser follows the font size.
  const font = { fontFamily: 'Inter', fontVariationSettings: "'opsz' 14" };
  const style = { ...size, ...font, backgroundColor: canvas.backgroundColor };
  return { type: 'container', style, children: widgets.map(node) };
}

function element({ type, style, src, text = '', children = [] }) {
  const declaration = ([name, value]) => `${name.replace(/[A-Z]/g, '-$&').toLowerCase()}:${value}`;
  const css = Object.entries(style).map(declaration).join(';');
  if (type === 'image') return `<img src="${src}" style="${css}">`;
  return `<div style="${css}">${text}${children.map(element).join('')}</div>`;
}

/** The document as one HTML element. */
export const html = document => element(nodes(document));

/** Writes a page that has the font and this body, and gives its URL. */
export function writePage(path, body) {
  const font = `@font-face { font-family: Inter; font-weight: 100 900; src: url("${encodeURI(FONT)}") }`;
  const style = `<style>${font} body { margin: 0; overflow: hidden; background: black }</style>`;
  writeFileSync(path, `<!doctype html><meta charset="utf-8">${style}<body>${body}`);
  return `file://${path}`;
}
