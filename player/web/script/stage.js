// The upright surface that pictures are shown on, and the animation from one picture to the next.

/** @typedef {{picture: Picture, since: number}} Placed `since` is on the scale of `performance.now()`. */

class Stage {
  /**
   * @param {HTMLElement} element
   * @param {() => void} onRest Called whenever a picture has arrived and its layers have entered.
   */
  constructor(element, onRest) {
    this.element = element;
    this.onRest = onRest;
    this.rotation = 0;
    /** The size in device pixels, after rotation. */
    this.size = { width: 0, height: 0 };
    /** @type {?Placed} */
    this.current = null;
    /** @type {?Placed} */
    this.leaving = null;
    this.isAtRest = true;
    this.frame = 0;
    this.timer = 0;
    document.addEventListener('visibilitychange', () => this.animate());
  }

  /** Fits the stage to the window. */
  layOut() {
    const ratio = window.devicePixelRatio || 1;
    const { clientWidth, clientHeight } = document.body;
    const sides = [clientWidth, clientHeight].map(side => Math.max(1, Math.round(side * ratio)));
    const [width, height] = this.rotation % 180 ? sides.reverse() : sides;
    this.size = { width, height };
    const style = this.element.style;
    style.width = `${width}px`;
    style.height = `${height}px`;
    style.fontSize = `${Math.min(width, height) / 33}px`;
    style.transform = `translate(${clientWidth / 2}px, ${clientHeight / 2}px) rotate(${this.rotation}deg) ` +
      `scale(${1 / ratio}) translate(${-width / 2}px, ${-height / 2}px)`;
    [this.current, this.leaving].forEach(placed => placed && placed.picture.fit(this.size));
  }

  /**
   * Changes over to a picture.
   * @param {Picture} picture
   * @param {number} since When it appeared, or was due to.
   */
  show(picture, since) {
    if (this.leaving) this.leaving.picture.dispose();
    this.leaving = this.current;
    this.current = { picture, since };
    picture.fit(this.size);
    this.element.style.backgroundColor = cssColor(picture.composition.background);
    this.element.appendChild(picture.element);
    this.isAtRest = false;
    this.animate();
  }

  /**
   * Exchanges the picture for the same content at another size, without letting it enter again.
   * @param {Picture} picture
   */
  exchange(picture) {
    const since = this.current ? this.current.since : performance.now();
    this.clear();
    this.show(picture, since);
  }

  clear() {
    [this.current, this.leaving].forEach(placed => placed && placed.picture.dispose());
    this.current = null;
    this.leaving = null;
  }

  /** Poses everything for this instant, and asks to be called again only if something will change. */
  animate() {
    cancelAnimationFrame(this.frame);
    clearTimeout(this.timer);
    const { current, leaving } = this;
    if (!current || this.isAtRest) return;
    const now = performance.now();
    const elapsedMs = now - current.since;
    const change = leaving && changeoverAt(leaving.picture.composition.exit, current.picture.composition.entrance, elapsedMs);
    if (leaving && change) {
      leaving.picture.advance(change.old, now - leaving.since);
      leaving.picture.element.style.zIndex = change.oldOnTop ? '1' : '';
    } else if (leaving) {
      leaving.picture.dispose();
      this.leaving = null;
    }
    const layersWaitMs = current.picture.advance(change && change.new, elapsedMs);
    const waitMs = change ? 0 : layersWaitMs;
    if (waitMs === Infinity) {
      this.isAtRest = true;
      this.onRest();
    } else if (waitMs > 0 || document.hidden) {
      // A hidden page gets no animation frames, yet has to reach its end state.
      this.timer = setTimeout(() => this.animate(), waitMs || 250);
    } else {
      this.frame = requestAnimationFrame(() => this.animate());
    }
  }
}
