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
 * Holds a wake lock. Plain HTTP and old TVs have none, so there a black video plays behind the stage instead. It fills
 * the window, because browsers stay awake only for a large one.
 * @param {string} videoUrl
 */
function keepAwake(videoUrl) {
  const video = document.createElement('video');
  video.className = 'fill';
  video.muted = true;
  video.loop = true;
  video.setAttribute('playsinline', '');
  const playVideo = () => {
    if (!video.parentNode) byId('awake').appendChild(video).src = videoUrl;
    video.play().catch(() => null);
  };
  const hold = () => {
    if (document.hidden) return;
    if (!video.parentNode && 'wakeLock' in navigator) navigator.wakeLock.request('screen').catch(playVideo);
    else playVideo();
  };
  // A page loses its lock when it is hidden, and some TVs play nothing before a key has been pressed.
  document.addEventListener('visibilitychange', hold);
  ['click', 'keydown'].forEach(type => document.addEventListener(type, () => video.parentNode && hold()));
  hold();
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
