// The service worker: lets one display's page load while its server cannot be reached. Content is in IndexedDB.
'use strict';

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const NETWORK_PATIENCE_MS = 4000;

// The server fills in these names. They carry hashes, so a new script also makes a new worker.
const ASSETS = ['{script}', '{styles}', '{video}'].map(path => new URL(path, worker.location.href).href);
const PAGE = worker.registration.scope;
const CACHE_PREFIX = `placard ${PAGE} `;
const CACHE = CACHE_PREFIX + ASSETS.join(' ');

worker.addEventListener('install', event => {
  // The page is stored only here, together with the files that it names, so that the two always belong together.
  const stored = caches.open(CACHE).then(cache => cache.addAll([PAGE, ...ASSETS]));
  event.waitUntil(stored.then(() => worker.skipWaiting()));
});

worker.addEventListener('activate', event => {
  const outdated = caches.keys().then(names => names.filter(name => name.startsWith(CACHE_PREFIX) && name !== CACHE));
  event.waitUntil(outdated.then(names => Promise.all(names.map(name => caches.delete(name)))));
});

worker.addEventListener('fetch', event => {
  const request = event.request;
  if (ASSETS.includes(request.url)) {
    event.respondWith(stored(request.url).then(response => response || fetch(request)));
  } else if (request.url.split(/[?#]/)[0] === PAGE) {
    event.respondWith(page(request));
  }
});

/** @param {string} url */
function stored(url) {
  return caches.open(CACHE).then(cache => cache.match(url));
}

/**
 * The server's page, unless the server is silent or a proxy answers with an error in its place.
 * @param {Request} request
 * @returns {Promise<Response>}
 */
function page(request) {
  const network = fetch(request);
  /** @type {Promise<Response>} */
  const prompt = new Promise((resolve, reject) => {
    network.then(response => (response.status < 400 ? resolve(response) : reject(response)), reject);
    setTimeout(reject, NETWORK_PATIENCE_MS);
  });
  return prompt.catch(() => stored(PAGE).then(response => response || network));
}
