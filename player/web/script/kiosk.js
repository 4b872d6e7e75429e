// Makes a browser behave like a sign: full screen, awake, and able to reload without its server.

/** Browsers allow full screen only in answer to a click or a key. */
function offerFullScreen() {
  const page = /** @type {HTMLElement & {webkitRequestFullscreen?: () => void}} */ (document.documentElement);
  const enter = () => {
    if ('requestFullscreen' in document.documentElement) page.requestFullscreen().catch(() => null);
    else if (page.webkitRequestFullscreen) page.webkitRequestFullscreen();
  };
  document.addEventListener('click', enter);
  document.addEventListener('keydown', event => {
    const isShortcut = event.ctrlKey || event.altKey || event.metaKey || /^(Escape|F\d+)$/.test(event.key);
    if (!isShortcut) enter();
  });
}

/**
 * Holds a wake lock. Plain HTTP and old TVs have none, so there a black video plays behind the stage instead, whenever
 * no content needs its decoder. It fills the window, because browsers stay awake only for a large one.
 * @param {string} videoUrl
 * @param {Decoders} decoders
 */
function keepAwake(videoUrl, decoders) {
  const video = videoElement();
  video.loop = true;
  const play = () => video.parentNode && video.play().catch(() => null);
  const open = () => {
    if (video.parentNode) return;
    byId('backstage').appendChild(video).src = videoUrl;
    play();
  };
  const idler = { open, close: () => emptyPlayer(video) };
  const useVideo = () => (decoders.idlers.includes(idler) ? play() : decoders.addIdler(idler));
  const hold = () => {
    if (document.hidden) return;
    if (!decoders.idlers.includes(idler) && 'wakeLock' in navigator) navigator.wakeLock.request('screen').catch(useVideo);
    else useVideo();
  };
  // A page loses its lock when it is hidden, and some TVs play nothing before a key has been pressed.
  document.addEventListener('visibilitychange', hold);
  onTouch(play);
  hold();
}

/** @param {() => unknown} action Called at each click, tap or key, after which browsers allow more. */
function onTouch(action) {
  ['click', 'keydown'].forEach(type => document.addEventListener(type, action));
}

/**
 * Browsers have service workers only on HTTPS and localhost.
 * @param {string} root
 */
function allowOfflineReloads(root) {
  const workers = attempt(() => navigator.serviceWorker);
  if (workers) workers.register(`${root}display-worker.js`, { scope: location.pathname }).catch(() => null);
}

/**
 * Calls back when the window's size or its pixel density changes.
 * @param {() => void} onChange
 */
function watchWindow(onChange) {
  window.addEventListener('resize', onChange);
  const watchDensity = () => {
    const query = window.matchMedia(`(resolution: ${window.devicePixelRatio}dppx)`);
    query.addListener(function changed() {
      query.removeListener(changed);
      watchDensity();
      onChange();
    });
  };
  watchDensity();
}
