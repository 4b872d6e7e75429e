// The upright surface that pictures are shown on, and the animation from one picture to the next.

/**
 * @typedef {{startedAt: number, lastsMs: number}} Turn Points in time here are on the scale of `performance.now()`.
 *
 * @typedef {object} Placed
 * @property {Picture} picture
 * @property {number} since When it appeared. A picture that is late still gets its whole transition.
 * @property {Turn} turn Flipbooks and videos count from its start, in step with other screens.
 */

/** The next picture's videos are opened this long before they are due, if there are decoders to spare. */
const PREROLL_MS = 3000;

class Stage {
  /**
   * @param {HTMLElement} element
   * @param {Decoders} decoders
   * @param {() => void} onChange Called when `isAtRest` or `faults` has changed.
   */
  constructor(element, decoders, onChange) {
    this.element = element;
    this.decoders = decoders;
    this.onChange = onChange;
    this.rotation = 0;
    /** The size in device pixels, after rotation. */
    this.size = { width: 0, height: 0 };
    /** @type {?Placed} */
    this.current = null;
    /** @type {?Placed} */
    this.leaving = null;
    /** @type {?{picture: Picture, dueAt: number}} */
    this.upcoming = null;
    /** Whether the picture has arrived, its layers have entered and its videos have started. */
    this.isAtRest = true;
    /** @type {string[]} */
    this.faults = [];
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
   * @param {?Turn} turn Without one, it starts now and stays.
   * @param {number} since
   */
  show(picture, turn, since = performance.now()) {
    if (this.leaving) this.leaving.picture.dispose();
    this.leaving = this.current;
    this.current = { picture, since, turn: turn || { startedAt: since, lastsMs: Infinity } };
    this.upcoming = null;
    picture.fit(this.size);
    this.element.style.backgroundColor = cssColor(picture.composition.background);
    this.element.appendChild(picture.element);
    this.isAtRest = false;
    this.animate();
  }

  /**
   * Carries on with the same content, without letting it enter again.
   * @param {?Picture} picture The content at another size, if it has changed.
   * @param {?Turn} turn Without one, it keeps its time and stays.
   */
  carryOn(picture, turn) {
    const current = this.current;
    if (!current) return;
    current.turn = turn || { startedAt: current.turn.startedAt, lastsMs: Infinity };
    if (!picture) return this.animate();
    this.clear();
    this.show(picture, current.turn, current.since);
  }

  /** @param {Stage['upcoming']} upcoming */
  expect(upcoming) {
    this.upcoming = upcoming;
    this.animate();
  }

  /** @param {Picture} picture One that will not be shown after all. */
  discard(picture) {
    picture.dispose();
    if (this.upcoming && this.upcoming.picture === picture) this.expect(null);
  }

  clear() {
    [this.current, this.leaving].forEach(placed => placed && placed.picture.dispose());
    this.current = this.leaving = this.upcoming = null;
    this.faults = [];
  }

  /** Brings everything to this instant, and asks to be called again only if something will change. */
  animate() {
    cancelAnimationFrame(this.frame);
    clearTimeout(this.timer);
    const now = performance.now();
    const motionWaitMs = this.pose(now);
    const waitMs = Math.min(motionWaitMs, this.play(now));
    // A hidden page gets no animation frames, yet has to reach its end state.
    if (waitMs <= 0 && !document.hidden) this.frame = requestAnimationFrame(() => this.animate());
    else if (waitMs !== Infinity) this.timer = after(waitMs || 250, () => this.animate());

    const before = JSON.stringify([this.isAtRest, this.faults]);
    const { faces, clips } = this.current ? this.current.picture : { faces: [], clips: [] };
    const count = this.decoders.count;
    const shortage = `the scene has ${clips.length} videos and this browser plays ${count} at a time, so the rest show their posters`;
    this.isAtRest = motionWaitMs === Infinity && !clips.some(clip => clip.isStarting);
    this.faults = [...faces.map(face => face.fault), clips.length > count ? shortage : null].filter(fault => fault !== null);
    if (before !== JSON.stringify([this.isAtRest, this.faults])) this.onChange();
  }

  /**
   * Poses the pictures and their layers. Returns the milliseconds until one next moves, or Infinity.
   * @param {number} now
   */
  pose(now) {
    const { current, leaving } = this;
    if (!current || this.isAtRest) return Infinity;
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
    return change ? 0 : layersWaitMs;
  }

  /**
   * Shares out the decoders, and plays flipbooks and videos. Returns the milliseconds until that is needed again.
   * @param {number} now
   */
  play(now) {
    const { current, leaving, upcoming } = this;
    const prerollInMs = upcoming && upcoming.picture.clips.length > 0 ? upcoming.dueAt - PREROLL_MS - now : Infinity;
    // Where there are too few, the largest videos of the picture that is arriving get them.
    const bySize = (/** @type {Clip} */ a, /** @type {Clip} */ b) => b.rect.w * b.rect.h - a.rect.w * a.rect.h;
    const claims = [current, leaving, prerollInMs <= 0 ? upcoming : null].map(each => (each ? each.picture.clips.slice().sort(bySize) : []));
    this.decoders.share(flatten(claims));
    const waits = [current, leaving].map(placed => {
      if (!placed) return Infinity;
      return placed.picture.play({ playedMs: now - placed.turn.startedAt, lastsMs: placed.turn.lastsMs, isLeaving: placed === leaving });
    });
    return Math.min(...waits, prerollInMs > 0 ? prerollInMs : Infinity);
  }
}

/**
 * Sets a timer, for no longer than the 24 days after which timers overflow.
 * @param {number} delayMs
 * @param {() => void} action
 */
function after(delayMs, action) {
  return setTimeout(action, Math.min(Math.ceil(delayMs), 2 ** 30));
}
