// Who this screen is: the link that it was opened with, its options, and the secret that it made up.

/** @typedef {ReturnType<typeof identify>} Identity */

function identify() {
  const setting = (/** @type {string} */ name) => document.documentElement.getAttribute(`data-${name}`) || '';
  const option = (/** @type {string} */ name) => parseInt(new URLSearchParams(location.search).get(name) || '', 10);
  const root = new URL(setting('root'), location.href).href;
  // Each link has a secret and a program of its own, so two tabs of one browser can be two displays.
  const key = `placard ${new URL(root).pathname} ${setting('link')}`;
  return {
    root,
    key,
    secret: secretFor(key),
    link: setting('link') || null,
    version: setting('version'),
    video: setting('video'),
    rotation: [90, 180, 270].includes(option('rotate')) ? option('rotate') : 0,
    decoders: option('decoders') > 0 ? Math.min(option('decoders'), 16) : null,
    maxLines: option('resolution') > 0 ? Math.min(option('resolution'), 4320) : null,
  };
}

/**
 * The secret kept under this key, or a new one. The tab's history entry keeps it where storage is switched off.
 * @param {string} key
 */
function secretFor(key) {
  const isSecret = (/** @type {unknown} */ value) => typeof value === 'string' && /^[0-9a-f]{64}$/.test(value);
  const secret = String([attempt(() => localStorage.getItem(key)), history.state, randomDigits(64)].find(isSecret));
  attempt(() => localStorage.setItem(key, secret));
  attempt(() => history.replaceState(secret, ''));
  return secret;
}

/** @param {number} count An even number of hexadecimal digits. */
function randomDigits(count) {
  return Array.from(crypto.getRandomValues(new Uint8Array(count / 2)), byte => (256 + byte).toString(16).slice(1)).join('');
}

/**
 * Keeps a value for the next load of the page, where the browser allows that.
 * @param {string} key
 * @param {unknown} value
 */
function remember(key, value) {
  attempt(() => (value === null ? localStorage.removeItem(key) : localStorage.setItem(key, JSON.stringify(value))));
}

/** @param {string} key */
function recall(key) {
  return attempt(() => JSON.parse(localStorage.getItem(key) || 'null'));
}

/**
 * The result of something that a browser may forbid, or null.
 * @template T
 * @param {() => T} action
 */
function attempt(action) {
  try {
    return action();
  } catch (_forbidden) {
    return null;
  }
}
