// A surface that pictures are shown on, and the animation from one picture to the next.

/**
 * @typedef {{startedMs: number, endsMs: number}} Turn In the server's time.
 *
 * @typedef {object} Placed
 * @property {Picture} picture
 * @property {number} since When it appeared, by `performance.now()`. A picture that is late still gets its whole transition.
 * @property {Turn} turn Flipbooks and videos count from its start, in step with other screens.
 */

class Stage {
  /**
   * @param {HTMLElement} element
   * @param {'screen' | 'zone' | 'cover'} kind A zone stretches its pictures. A cover is clear, and they come and go over what is beneath.
   */
  constructor(element, kind) {
    this.element = element;
    this.kind = kind;
    this.size = { width: 1, height: 1 };
    /** @type {?Placed} */
    this.current = null;
    /** @type {?Placed} */
    this.leaving = null;
    this.changedAt = 0;
    this.isMoving = false;
  }

  /** From bottom to top. */
  get pictures() {
    const pictures = flatten([this.leaving, this.current].map(placed => (placed ? [placed.picture] : [])));
    return this.leaving && this.leaving.picture.element.style.zIndex ? pictures.reverse() : pictures;
  }

  /** Whether the picture has arrived, its layers have entered and its videos have started. */
  get isAtRest() {
    return !this.isMoving && !(this.current && this.current.picture.clips.some(clip => clip.isStarting));
  }

  get faults() {
    return (this.current ? this.current.picture.faces : []).map(face => face.fault).filter(fault => fault !== null);
  }

  /** @param {Size} size */
  resize(size) {
    this.size = size;
    this.pictures.forEach(picture => picture.fit(size, this.kind === 'zone'));
  }

  /**
   * Changes over to a picture.
   * @param {Picture} picture
   * @param {Turn} turn
   * @param {number} since
   */
  show(picture, turn, since = performance.now()) {
    this.changeTo({ picture, since, turn }, since);
    picture.fit(this.size, this.kind === 'zone');
    if (this.kind !== 'cover') this.element.style.backgroundColor = cssColor(picture.composition.background);
    this.element.appendChild(picture.element);
  }

  /** Changes over to nothing. */
  empty() {
    if (this.kind !== 'cover') this.clear();
    else if (this.current) this.changeTo(null, performance.now());
  }

  /**
   * @param {?Placed} placed
   * @param {number} since
   */
  changeTo(placed, since) {
    if (this.leaving) this.leaving.picture.dispose();
    this.leaving = this.current;
    this.current = placed;
    this.changedAt = since;
    this.isMoving = true;
  }

  /**
   * Carries on with the same content, without letting it enter again.
   * @param {?Picture} picture The content with other data or at another size, if it has changed.
   * @param {Turn} turn
   */
  carryOn(picture, turn) {
    const current = this.current;
    if (!current) return;
    current.turn = turn;
    if (!picture) return;
    const old = current.picture;
    this.element.insertBefore(picture.element, old.element);
    picture.takeOver(old);
    picture.fit(this.size, this.kind === 'zone');
    old.dispose();
    current.picture = picture;
    this.isMoving = true;
  }

  clear() {
    if (this.current && this.kind !== 'cover') this.element.style.backgroundColor = this.kind === 'screen' ? 'black' : '';
    this.pictures.forEach(picture => picture.dispose());
    this.current = this.leaving = null;
    this.isMoving = false;
  }

  /** Poses the pictures and their layers. Returns the milliseconds until one next moves, or Infinity. */
  pose() {
    const { current, leaving } = this;
    if (!this.isMoving) return Infinity;
    const now = performance.now();
    const [exit, entrance] = [leaving && leaving.picture.composition.exit, current && current.picture.composition.entrance];
    const change = leaving || this.kind === 'cover' ? changeoverAt(exit, entrance, now - this.changedAt) : null;
    if (leaving && change) {
      leaving.picture.advance(change.old, now - leaving.since);
      leaving.picture.element.style.zIndex = change.oldOnTop ? '1' : '';
    } else if (leaving) {
      leaving.picture.dispose();
      this.leaving = null;
    }
    const layersWaitMs = current ? current.picture.advance(change && change.new, now - current.since) : Infinity;
    this.isMoving = change !== null || layersWaitMs !== Infinity;
    return change ? 0 : layersWaitMs;
  }

  /**
   * @param {number} nowMs
   * @returns {Claim[]}
   */
  claims(nowMs) {
    return flatten([this.current, this.leaving].map((placed, rank) => (placed ? placed.picture.claims(rank, nowMs) : [])));
  }

  /**
   * Plays flipbooks and videos. Returns the milliseconds until that is needed again.
   * @param {number} nowMs
   * @param {boolean} isLeaving Whether the stage itself is.
   * @returns {number}
   */
  play(nowMs, isLeaving) {
    return Math.min(...[this.current, this.leaving].map(placed => {
      if (!placed) return Infinity;
      const { startedMs, endsMs } = placed.turn;
      return placed.picture.play({ nowMs, playedMs: nowMs - startedMs, lastsMs: endsMs - startedMs, isLeaving: isLeaving || placed === this.leaving });
    }));
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    context.fillStyle = this.element.style.backgroundColor || 'transparent';
    context.fillRect(0, 0, this.size.width, this.size.height);
    this.pictures.forEach(picture => picture.draw(context));
  }
}
