// A composition with its files at hand and its first frame decoded, fitted to the stage on its background colour.

/**
 * @typedef {object} Equipment What all pictures share.
 * @property {Files} files
 * @property {Decoders} decoders
 * @property {Speaker} speaker
 * @property {Clock} clock
 * @property {?Lineup} lineup
 * @property {number} news Counts the changes after which every channel must choose afresh.
 * @property {() => void} wake Brings everything to this instant.
 *
 * @typedef {{atMs: number, playedMs: number, isUrgent: boolean}} Cue When a picture is to appear, and how far into its turn.
 * @typedef {{nowMs: number, playedMs: number, lastsMs: number, isLeaving: boolean, tellsTime?: boolean}} Progress How far a picture is into its turn.
 * @typedef {Still | Flipbook | Clip | Zone | Page} Face What a layer shows, besides a colour or other layers.
 */

class Picture {
  /**
   * Resolves once the picture can be shown whole.
   * @param {Composition} composition
   * @param {Equipment} equipment
   * @param {Cue} cue
   * @returns {Promise<Picture>}
   */
  static load(composition, equipment, cue) {
    const picture = new Picture(composition, equipment);
    const loads = picture.root.load(cue);
    return Promise.all(loads).then(() => picture, error => {
      Promise.all(loads.map(load => load.then(null, () => null))).then(() => picture.dispose());
      throw error;
    });
  }

  /**
   * @param {Composition} composition
   * @param {Equipment} equipment
   */
  constructor(composition, equipment) {
    /** @type {(content: LayerContent) => Layer} */
    const plain = content => ({ rect: rectOf(composition.size), radius: 0, opacity: 1, rotation: 0, motion: null, content });
    const whole = plain({ solid: composition.background, group: [plain({ group: composition.layers })] });
    const motions = flatten([composition.entrance, composition.exit].map(side => (side ? [side] : [])));
    this.composition = composition;
    this.root = new Sprite(whole, equipment, motions);
    this.faces = this.root.faces();
    this.clips = this.faces.filter(face => face instanceof Clip);
    /** @type {Zone[]} */
    this.zones = this.faces.filter(face => face instanceof Zone);
    this.zones.forEach(zone => this.root.pane.appendChild(zone.cover.element));
    this.scale = { x: 1, y: 1 };
    this.element = layerElement();
    this.element.classList.add('picture');
    this.element.appendChild(this.root.element);
  }

  /**
   * Takes the videos and zones that it has in common with its earlier self, as they play, and leaves that its own.
   * @param {Picture} old
   */
  takeOver(old) {
    const spares = old.root.players();
    this.root.players().forEach(sprite => {
      const index = spares.findIndex(spare => spare.playsAs === sprite.playsAs);
      if (index >= 0) sprite.swapFaces(spares.splice(index, 1)[0]);
    });
    this.zones.forEach(zone => zone.cover.element.remove());
    this.faces = this.root.faces();
    this.clips = this.faces.filter(face => face instanceof Clip);
    this.zones = this.faces.filter(face => face instanceof Zone);
    this.zones.forEach(zone => this.root.pane.appendChild(zone.cover.element));
  }

  /**
   * Where the stage has another shape, the background grows to fill it, and arrives and leaves with the rest.
   * @param {Size} stage
   * @param {boolean} stretches Whether to cover the stage exactly instead.
   */
  fit(stage, stretches) {
    const { width, height } = this.composition.size;
    const [x, y] = [stage.width / width, stage.height / height];
    // With no window manager, Chromium's window is a pixel short of the screen. Scaling by that would blur all text.
    const even = Math.abs(Math.min(x, y) - 1) * Math.min(width, height) <= 2 ? 1 : Math.min(x, y);
    const size = stretches ? this.composition.size : { width: Math.ceil(stage.width / even), height: Math.ceil(stage.height / even) };
    const whole = rectOf(size);
    this.scale = stretches ? { x, y } : { x: even, y: even };
    this.zones.forEach(zone => zone.cover.resize(size));
    this.root.setRect(whole);
    this.root.children[0].setRect({ x: (whole.w - width) >> 1, y: (whole.h - height) >> 1, w: width, h: height });
    this.element.style.width = `${whole.w}px`;
    this.element.style.height = `${whole.h}px`;
    this.element.style.transform = `scale(${this.scale.x}, ${this.scale.y})`;
  }

  /**
   * Poses the picture and its layers. Returns the milliseconds until a layer next changes, or Infinity.
   * @param {?Pose} pose Its part in a changeover.
   * @param {number} elapsedMs
   */
  advance(pose, elapsedMs) {
    const { dx, dy } = pose || REST;
    const [whole, size] = [this.root.layer.rect, this.composition.size];
    const travel = { dx: (dx * whole.w) / size.width, dy: (dy * whole.h) / size.height };
    this.root.place(Object.assign({}, pose || REST, travel), pose !== null);
    return this.root.advance(elapsedMs) - elapsedMs;
  }

  /**
   * Brings its flipbooks, videos, clocks and tickers to a time. Returns the milliseconds until one of them needs this again, or Infinity.
   * @param {Progress} progress
   * @returns {number}
   */
  play(progress) {
    return this.root.play(progress);
  }

  /**
   * Its videos and those of its zones, without any that a `fullscreen` item hides.
   * @param {number} rank The best that any of them gets.
   * @param {number} nowMs
   * @returns {Claim[]}
   */
  claims(rank, nowMs) {
    const covering = this.zones.filter(zone => zone.cover.current).slice(-1);
    const own = covering.length > 0 ? [] : this.clips.map(clip => ({ clip, rank }));
    const inner = flatten((covering.length > 0 ? covering : this.zones).map(zone => zone.channel.claims(nowMs)));
    return own.concat(inner.map(claim => ({ clip: claim.clip, rank: Math.max(rank, claim.rank) })));
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    context.save();
    context.scale(this.scale.x, this.scale.y);
    drawSprite(context, this.root);
    this.zones.forEach(zone => zone.cover.draw(context));
    context.restore();
  }

  dispose() {
    this.element.remove();
    this.root.dispose();
  }
}

/** @param {Size} size */
function rectOf(size) {
  return { x: 0, y: 0, w: size.width, h: size.height };
}
