// Which features the oldest supported browser has, by MDN's compatibility data.
import { createRequire } from 'node:module';

/** LG's webOS 4 has this version of Chromium. */
export const FLOOR = 53;

export const compat = createRequire(import.meta.url)('@mdn/browser-compat-data');

/** Whether the floor has a feature, with no flag, under this prefix. */
export function isSupported(feature, prefix = '') {
  const version = text => parseFloat(String(text).replace('≤', ''));
  return [feature.__compat.support.chrome].flat().some(
    entry =>
      version(entry.version_added) <= FLOOR &&
      !(version(entry.version_removed) <= FLOOR) &&
      (entry.prefix ?? '') === prefix &&
      !entry.alternative_name &&
      !entry.flags,
  );
}

/** The child of a feature with this name, if there is one. */
export function child(feature, name) {
  return feature && name !== '__compat' && Object.hasOwn(feature, name) ? feature[name] : undefined;
}

/** The shallowest feature below `feature` whose name passes the test. */
export function descendant(feature, test) {
  let level = [feature];
  while (level.length > 0) {
    const entries = level.flatMap(parent => Object.entries(parent).filter(([name]) => name !== '__compat'));
    const found = entries.find(([name, below]) => below.__compat && test(name));
    if (found) return found[1];
    level = entries.map(([, below]) => below);
  }
  return undefined;
}
