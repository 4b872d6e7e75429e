// A layer that shows a video. A still covers it whenever it has no moving picture, so it is never blank.

/** How often a video is compared with the scene's clock, and how often while it is about to start. */
const [FOLLOW_MS, STARTING_POLL_MS] = [250, 10];
const START_PATIENCE_MS = 8000;
/** The pause before a video, sound or frame that failed is tried again. */
const MEDIA_RETRY_MS = 10000;

class Clip {
  /**
   * @param {Video} video
   * @param {Rect} rect
   * @param {Equipment} equipment
   */
  constructor(video, rect, equipment) {
    this.video = video;
    this.rect = rect;
    this.equipment = equipment;
    this.poster = new Still(video.poster, equipment.files);
    /** @type {HTMLImageElement | HTMLCanvasElement} The poster, or the frame at which it lost its decoder. */
    this.cover = this.poster.element;
    this.element = layerElement();
    this.element.appendChild(this.cover);
    /** @type {?Recording} */
    this.recording = null;
    /** @type {?Track<HTMLVideoElement>} It has one while it has a decoder. */
    this.track = null;
    this.isUncovered = false;
    /** @type {?number} Since when it has been waiting to start. */
    this.dueAt = null;
    /** @type {?string} */
    this.fault = null;
    this.retryAt = 0;
  }

  /** @param {Cue} cue */
  load({ isUrgent }) {
    const { files, decoders } = this.equipment;
    const fetched = files.recording(this.video.file, 'video.mp4').then(recording => {
      this.recording = recording;
      return isUrgent ? null : decoders.explore(recording);
    });
    return Promise.all([this.poster.load(), fetched]);
  }

  /** Whether it is about to start, so that a screenshot should wait. */
  get isStarting() {
    return this.track !== null && !this.isUncovered && this.fault === null;
  }

  /** Whether it plays where the page cannot read it. */
  get isHidden() {
    return this.isUncovered && !this.isReadable();
  }

  open() {
    if (this.track || !this.recording || performance.now() < this.retryAt) return;
    const element = videoElement();
    // Turned back here and forward with the stage, the file reaches the panel as it is, which is all that a TV can do.
    const { w, h } = this.fileRect();
    element.style.width = `${w}px`;
    element.style.height = `${h}px`;
    element.style.transform = `translate(${(this.rect.w - w) / 2}px, ${(this.rect.h - h) / 2}px) rotate(${-this.video.turned}deg)`;
    this.element.insertBefore(element, this.cover);
    this.track = new Track(element, this.recording, this.video.loop, this.equipment.speaker);
  }

  close() {
    if (this.isUncovered && this.isReadable()) {
      const frozen = canvasOf({ width: this.rect.w, height: this.rect.h });
      this.draw(frozen, this.rect);
      this.element.replaceChild(frozen.canvas, this.cover);
      this.cover = frozen.canvas;
      this.cover.className = 'fill';
    }
    this.release();
  }

  release() {
    if (this.track) this.track.close();
    this.track = this.dueAt = null;
    this.isUncovered = false;
  }

  /**
   * Keeps to the scene's clock, and returns the milliseconds until it should be called again.
   * @param {Progress} progress
   */
  advance({ playedMs, lastsMs, isLeaving }) {
    const { track, video } = this;
    const now = performance.now();
    if (!track) return FOLLOW_MS;
    if (track.hasFailed) {
      this.fault = 'a video shows its poster, because the browser cannot decode it';
      this.retryAt = now + MEDIA_RETRY_MS;
      this.release();
      return FOLLOW_MS;
    }
    // Well into the last lap of its turn it stops looping, or its first frame would flash up before it is replaced.
    const lastLapMs = (Math.ceil(lastsMs / video.durationMs) - 1) * video.durationMs;
    const isEnding = video.loop && playedMs > lastLapMs + video.durationMs / 2;
    track.element.loop = video.loop && !isEnding;
    track.follow(isEnding ? playedMs - lastLapMs : videoPosition(video, playedMs), video.durationMs, !video.muted && !isLeaving);
    if (this.isUncovered) return FOLLOW_MS;
    if (this.dueAt === null) this.dueAt = now;
    if (track.hasStarted) {
      // The cover stays beneath, for any moment in which the element draws nothing.
      track.element.style.zIndex = '1';
      this.isUncovered = true;
      this.fault = null;
    } else if (now > this.dueAt + START_PATIENCE_MS) {
      this.fault = 'a video shows its poster, because the browser does not start it; pressing a key may help';
    }
    return this.isStarting ? STARTING_POLL_MS : FOLLOW_MS;
  }

  /** The layer's size as the file has it. */
  fileRect() {
    const { w, h } = this.rect;
    return this.video.turned % 180 ? { w: h, h: w } : { w, h };
  }

  /** A TV that hides its video gives the page nothing, or black, or an error. */
  isReadable() {
    const { decoders } = this.equipment;
    const track = this.track;
    if (decoders.areReadable || !track) return decoders.areReadable;
    const sample = canvasOf({ width: 16, height: 16 });
    attempt(() => {
      sample.drawImage(track.element, 0, 0, 16, 16);
      decoders.areReadable = sample.getImageData(0, 0, 16, 16).data.some((value, index) => index % 4 < 3 && value > 0);
    });
    return decoders.areReadable;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Rect} rect
   */
  draw(context, rect) {
    context.drawImage(this.cover, 0, 0, rect.w, rect.h);
    if (!this.track || !this.isUncovered || !this.isReadable()) return;
    const { w, h } = this.fileRect();
    context.save();
    context.translate(rect.w / 2, rect.h / 2);
    context.rotate((-this.video.turned * Math.PI) / 180);
    context.drawImage(this.track.element, -w / 2, -h / 2, w, h);
    context.restore();
  }

  dispose() {
    this.recording = null;
    this.release();
    this.poster.dispose();
  }
}
