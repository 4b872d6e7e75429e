// A composition with its bitmaps decoded, fitted to the stage on its background colour.

class Picture {
  /**
   * Resolves once the picture can be shown whole.
   * @param {Composition} composition
   * @param {Files} files
   */
  static load(composition, files) {
    const bitmaps = bitmapsOf(composition.layers);
    return Promise.all(bitmaps.map(bitmap => files.get(bitmap))).then(blobs => {
      const images = new Map(bitmaps.map(bitmap => [bitmap, new Image()]));
      const picture = new Picture(composition, images);
      const decodeOne = (/** @type {BlobRef} */ bitmap, /** @type {number} */ index) =>
        decode(picture.imageOf(bitmap), blobs[index]).catch(error => {
          files.distrust(bitmap);
          picture.dispose();
          throw error;
        });
      return Promise.all(bitmaps.map(decodeOne)).then(() => picture);
    });
  }

  /**
   * @param {Composition} composition
   * @param {Map<BlobRef, HTMLImageElement>} images
   */
  constructor(composition, images) {
    /** @type {(content: LayerContent) => Layer} */
    const plain = content => ({ rect: rectOf(composition.size), radius: 0, opacity: 1, rotation: 0, motion: null, content });
    const whole = plain({ solid: composition.background, group: [plain({ group: composition.layers })] });
    const motions = flatten([composition.entrance, composition.exit].map(side => (side ? [side] : [])));
    this.composition = composition;
    this.images = images;
    this.root = new Sprite(whole, bitmap => this.imageOf(bitmap), motions);
    this.scale = 1;
    this.element = layerElement();
    this.element.classList.add('picture');
    this.element.appendChild(this.root.element);
  }

  /** @param {BlobRef} bitmap */
  imageOf(bitmap) {
    return /** @type {HTMLImageElement} */ (this.images.get(bitmap));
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

  dispose() {
    this.element.remove();
    this.images.forEach(image => URL.revokeObjectURL(image.src));
  }
}

/** @param {Size} size */
function rectOf(size) {
  return { x: 0, y: 0, w: size.width, h: size.height };
}

/**
 * Loads a file into an element and decodes it, so that its first frame on screen is complete.
 * @param {HTMLImageElement} image
 * @param {Blob} file
 */
function decode(image, file) {
  const loaded = new Promise((resolve, reject) => {
    image.onload = resolve;
    image.onerror = () => reject(new Error('a picture could not be decoded'));
    image.className = 'fill';
    image.alt = '';
    image.src = URL.createObjectURL(file);
  });
  const byDrawing = () => canvasOf({ width: 1, height: 1 }).drawImage(image, 0, 0);
  return loaded.then(() => {
    // A hidden page decodes nothing until it is shown. Short of memory, `decode` refuses pictures that are sound.
    if (!document.hidden && 'decode' in image) return image.decode().catch(byDrawing);
    return byDrawing();
  });
}
