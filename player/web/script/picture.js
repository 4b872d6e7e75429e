// A composition with its files at hand and its first frame decoded, fitted to the stage on its background colour.

/**
 * @typedef {{files: Files, decoders: Decoders, speaker: Speaker}} Equipment What all pictures share.
 * @typedef {{playedMs: number, lastsMs: number, isLeaving: boolean}} Progress How far a picture is into its turn.
 * @typedef {Still | Flipbook | Clip} Face What a layer shows, besides a colour or other layers.
 */

class Picture {
  /**
   * Resolves once the picture can be shown whole, and can play to its end with no network.
   * @param {Composition} composition
   * @param {Equipment} equipment
   * @param {() => number} playedMs How far it would be into its turn if it appeared now.
   */
  static load(composition, equipment, playedMs) {
    return inTurn(blobsOfLayers(composition.layers), blob => equipment.files.get(blob)).then(() => {
      const picture = new Picture(composition, equipment);
      const loads = picture.faces.map(face => face.load(playedMs()));
      return Promise.all(loads).then(() => picture, error => {
        Promise.all(loads.map(load => load.then(null, () => null))).then(() => picture.dispose());
        throw error;
      });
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
    this.scale = 1;
    this.element = layerElement();
    this.element.classList.add('picture');
    this.element.appendChild(this.root.element);
  }

  /**
   * Where the stage has another shape, the background grows to fill it, and arrives and leaves with the rest.
   * @param {Size} stage
   */
  fit(stage) {
    const { width, height } = this.composition.size;
    const scale = Math.min(stage.width / width, stage.height / height);
    // With no window manager, Chromium's window is a pixel short of the screen. Scaling by that would blur all text.
    this.scale = Math.abs(scale - 1) * Math.min(width, height) <= 2 ? 1 : scale;
    const whole = rectOf({ width: Math.ceil(stage.width / this.scale), height: Math.ceil(stage.height / this.scale) });
    this.root.setRect(whole);
    this.root.children[0].setRect({ x: (whole.w - width) >> 1, y: (whole.h - height) >> 1, w: width, h: height });
    this.element.style.width = `${whole.w}px`;
    this.element.style.height = `${whole.h}px`;
    this.element.style.transform = `scale(${this.scale})`;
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
   * Brings its flipbooks and videos to a time. Returns the milliseconds until one of them needs this again, or Infinity.
   * @param {Progress} progress
   */
  play(progress) {
    return Math.min(...this.faces.map(face => face.advance(progress)));
  }

  dispose() {
    this.element.remove();
    this.faces.forEach(face => face.dispose());
  }
}

/** @param {Size} size */
function rectOf(size) {
  return { x: 0, y: 0, w: size.width, h: size.height };
}
