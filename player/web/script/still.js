// A layer that shows one bitmap, and the decoding that all bitmaps go through.

class Still {
  /**
   * @param {BlobRef} bitmap
   * @param {Files} files
   */
  constructor(bitmap, files) {
    this.bitmap = bitmap;
    this.files = files;
    this.element = new Image();
    /** @type {?string} */
    this.fault = null;
  }

  load() {
    return decodeBitmap(this.element, this.bitmap, this.files);
  }

  advance() {
    return Infinity;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Rect} rect
   */
  draw(context, rect) {
    context.drawImage(this.element, 0, 0, rect.w, rect.h);
  }

  dispose() {
    discardImage(this.element);
  }
}

/**
 * Loads a bitmap into an element and decodes it, so that its first frame on screen is complete.
 * @param {HTMLImageElement} image
 * @param {BlobRef} bitmap
 * @param {Files} files
 */
function decodeBitmap(image, bitmap, files) {
  const loaded = files.get(bitmap).then(file => new Promise((resolve, reject) => {
    image.onload = resolve;
    image.onerror = () => {
      files.distrust(bitmap);
      discardImage(image);
      reject(new Error('a picture could not be decoded'));
    };
    image.className = 'fill';
    image.alt = '';
    image.src = URL.createObjectURL(file);
  }));
  const byDrawing = () => canvasOf({ width: 1, height: 1 }).drawImage(image, 0, 0);
  return loaded.then(() => {
    // A hidden page decodes nothing until it is shown. Short of memory, `decode` refuses pictures that are sound.
    if (!document.hidden && 'decode' in image) return image.decode().catch(byDrawing);
    return byDrawing();
  });
}

/** @param {HTMLImageElement} image */
function discardImage(image) {
  image.remove();
  URL.revokeObjectURL(image.src);
  // Else its pixels stay in memory until the element is collected.
  image.removeAttribute('src');
}
