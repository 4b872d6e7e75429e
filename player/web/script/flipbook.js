// A layer whose frames take turns. Only the frame that shows and the one after it are decoded.

/** A frame that is late is looked for this often. */
const LATE_FRAME_POLL_MS = 15;

class Flipbook {
  /**
   * @param {Frames} book
   * @param {Files} files
   */
  constructor(book, files) {
    this.book = book;
    this.files = files;
    this.element = layerElement();
    /** @type {?{frame: number, image: HTMLImageElement}} */
    this.shown = null;
    /** @type {?{frame: number, dueMs: number, image: ?HTMLImageElement}} It has no image while it is being decoded. */
    this.coming = null;
    /** @type {?string} */
    this.fault = null;
    this.retryAt = 0;
    this.isDisposed = false;
  }

  /**
   * Decodes the frame to begin with.
   * @param {Cue} cue
   */
  load({ playedMs }) {
    const step = stepAt(this.book, playedMs);
    const frame = step && this.book.steps[step.index].frame;
    return frame === null ? Promise.resolve() : this.decode(frame, playedMs);
  }

  /**
   * Shows the frame that is due, and returns the milliseconds until there is more to do.
   * @param {Progress} progress
   */
  advance(progress) {
    // A document must not turn back to its first page in the moment before it is replaced, or as it fades out.
    const playedMs = Math.min(progress.playedMs, progress.lastsMs - 1);
    const step = stepAt(this.book, playedMs);
    if (!step) return Infinity;
    const due = this.book.steps[step.index].frame;
    const coming = this.coming;
    // A device that is too slow for a GIF shows each frame that it manages, late, rather than none. A clock must not.
    if (coming && coming.image && (coming.frame === due || (playedMs >= coming.dueMs && !progress.tellsTime))) {
      this.show({ frame: coming.frame, image: coming.image });
      this.coming = null;
    }
    if (due === null) this.show(null);

    const isLate = due !== null && !(this.shown && this.shown.frame === due);
    if (isLate && this.coming && this.coming.image) this.dropComing();
    const wanted = due !== null && isLate ? { frame: due, dueMs: playedMs } : this.after(step);
    if (wanted && !this.coming && performance.now() >= this.retryAt) this.decode(wanted.frame, wanted.dueMs).catch(() => null);
    if (isLate) return this.coming ? LATE_FRAME_POLL_MS : this.retryAt - performance.now();
    return step.endsMs < progress.lastsMs ? step.endsMs - playedMs : Infinity;
  }

  /**
   * The next other frame to show after a step, and when.
   * @param {{index: number, endsMs: number}} step
   */
  after({ index, endsMs }) {
    const { steps, loop } = this.book;
    for (const { frame, durationMs } of steps.slice(index + 1).concat(loop ? steps.slice(0, index) : [])) {
      if (frame !== null && frame !== steps[index].frame) return { frame, dueMs: endsMs };
      endsMs += durationMs;
    }
    return null;
  }

  /**
   * @param {number} frame
   * @param {number} dueMs
   */
  decode(frame, dueMs) {
    this.coming = { frame, dueMs, image: null };
    const image = new Image();
    return decodeBitmap(image, this.book.frames[frame], this.files).then(
      () => {
        this.coming = { frame, dueMs, image };
        this.fault = null;
        if (this.isDisposed) this.dropComing();
      },
      (/** @type {Error} */ error) => {
        this.coming = null;
        this.fault = `a page or frame cannot be shown: ${error.message}`;
        this.retryAt = performance.now() + MEDIA_RETRY_MS;
        throw error;
      }
    );
  }

  /** @param {?{frame: number, image: HTMLImageElement}} shown */
  show(shown) {
    if (this.shown) discardImage(this.shown.image);
    this.shown = shown;
    if (shown) this.element.appendChild(shown.image);
  }

  dropComing() {
    if (this.coming && this.coming.image) discardImage(this.coming.image);
    this.coming = null;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Rect} rect
   */
  draw(context, rect) {
    if (this.shown) context.drawImage(this.shown.image, 0, 0, rect.w, rect.h);
  }

  dispose() {
    this.isDisposed = true;
    this.show(null);
    this.dropComing();
  }
}
