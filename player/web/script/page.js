// A layer that shows a live web page in a sandboxed frame, over the card that names it.

/** After this long a page is shown as it is, whatever it still waits for. */
const PAGE_PATIENCE_MS = 20000;

class Page {
  /**
   * @param {LivePage} page
   * @param {Rect} rect
   * @param {() => void} wake Has a new fault reported.
   */
  constructor(page, rect, wake) {
    this.wake = wake;
    this.page = page;
    this.rect = rect;
    this.element = layerElement();
    /** @type {?HTMLIFrameElement} */
    this.shown = null;
    /** Whether the page has ever been seen to answer a probe. Some forbid that, and yet can be framed. */
    this.answersProbes = false;
    this.isLoading = false;
    this.isDisposed = false;
    /** @type {?number} A frame loads only once it is in the document, which is when its turn has come. */
    this.dueMs = null;
    const isRefused = location.protocol === 'https:' && /^http:\/\/(?!localhost[:/]|127\.)/.test(page.view.url);
    /** @type {?string} */
    this.fault = isRefused ? 'a web page is on plain HTTP, which a display that was opened over HTTPS cannot show' : null;
  }

  load() {
    return Promise.resolve();
  }

  /** @param {Progress} progress */
  advance({ nowMs, isLeaving }) {
    if (this.fault || isLeaving) return Infinity;
    // The second holds when the clock has been set back.
    if (this.dueMs === null || nowMs >= this.dueMs || this.dueMs - nowMs > this.page.refreshMs) {
      this.dueMs = nowMs + this.page.refreshMs;
      this.reload();
    }
    return this.dueMs - nowMs;
  }

  /** A frame does not tell that it failed. So a probe keeps a page that is down from replacing its last good self. */
  reload() {
    if (this.isLoading) return;
    this.isLoading = true;
    const probe = fetch(this.page.view.url, { method: 'HEAD', mode: 'no-cors', credentials: 'omit' });
    const late = new Promise((_, reject) => setTimeout(reject, PAGE_PATIENCE_MS));
    const answered = Promise.race([probe, late]).then(() => (this.answersProbes = true), () => false);
    const isWorthIt = this.shown ? answered.then(isUp => isUp || !this.answersProbes) : Promise.resolve(true);
    isWorthIt.then(goes => (goes && !this.isDisposed ? this.open() : null)).then(() => (this.isLoading = false));
  }

  /** Loads the page out of sight, and then puts it in the place of the last. */
  open() {
    const { url, viewport } = this.page.view;
    const scale = this.rect.w / viewport.width;
    const frame = document.createElement('iframe');
    // A dashboard needs its own origin for its data and storage. The display's origin would give it the display's.
    frame.setAttribute('sandbox', new URL(url).origin === location.origin ? 'allow-scripts' : 'allow-scripts allow-same-origin');
    frame.tabIndex = -1;
    frame.className = 'page';
    frame.style.width = `${viewport.width}px`;
    frame.style.height = `${Math.ceil(this.rect.h / scale)}px`;
    frame.style.transform = `scale(${scale})`;
    frame.style.opacity = '0';
    frame.src = url;
    return new Promise(resolve => {
      frame.onload = () => {
        // Only a document of the display's own origin can be read from here.
        if (frame.contentDocument && frame.contentDocument.URL !== 'about:blank') this.refuse();
        resolve(null);
      };
      setTimeout(resolve, PAGE_PATIENCE_MS);
      this.element.appendChild(frame);
    }).then(() => {
      if (this.shown) this.shown.remove();
      frame.style.opacity = '';
      this.shown = frame;
    });
  }

  refuse() {
    this.fault = 'a web page leads on to the address of the display itself';
    this.dispose();
    this.wake();
  }

  /** No script can read another origin's pixels, so a capture has the card. */
  draw() {}

  dispose() {
    this.isDisposed = true;
    this.element.textContent = '';
  }
}
