// A video or audio element that plays one file, and keeps to a clock that is not its own.

/** A track that is further than this from its clock seeks. A nearer one changes its speed, which shows no jump. */
const SEEK_BEYOND_MS = 700;
/** A device that cannot keep up must still get to play between seeks. */
const SEEK_PAUSE_MS = 3000;
/** A change of speed begins past the first distance, and ends within the second. */
const [DRIFT_BEGINS_MS, DRIFT_ENDS_MS] = [80, 25];
/** How much faster or slower it runs meanwhile. The ear forgives less than the eye. */
const CATCH_UP = { heard: 0.04, silent: 0.12 };

/** A stored file that has not opened by then is taken for one that the player cannot read. */
const OPEN_PATIENCE_MS = 2000;

/** @typedef {{file: Blob, streamUrl: () => Promise<string>}} Recording */

/** @template {HTMLMediaElement} Player */
class Track {
  /**
   * Begins to load, and stays paused.
   * @param {Player} element
   * @param {Recording} recording
   * @param {boolean} loops
   * @param {Speaker} speaker
   */
  constructor(element, recording, loops, speaker) {
    this.element = element;
    this.speaker = speaker;
    this.seekedAt = -Infinity;
    /** How long the last seek took. The next aims that much further ahead. */
    this.seekMs = 0;
    /** The time in the file at which it last stood still. */
    this.stoodAt = 0;
    element.loop = loops;
    element.preload = 'auto';
    element.addEventListener('seeked', () => {
      // Each wrap of a loop is a seek too, but not one of ours.
      if (this.seekMs < 0) this.seekMs = performance.now() - this.seekedAt;
    });
    this.hasFailed = false;
    this.isStreaming = false;
    this.storedUrl = element.src = URL.createObjectURL(recording.file);
    element.addEventListener('error', () => (this.isStreaming ? (this.hasFailed = true) : this.stream(recording)));
    this.openTimer = setTimeout(() => element.readyState === HTMLMediaElement.HAVE_NOTHING && this.stream(recording), OPEN_PATIENCE_MS);
  }

  /**
   * Changes to the server's copy. A TV's media player may be a program apart, which cannot read the page's storage.
   * @param {Recording} recording
   */
  stream(recording) {
    const element = this.element;
    const change = (/** @type {string} */ url) => {
      // It may have been closed meanwhile, or have been merely slow.
      if (element.src !== this.storedUrl || (!element.error && element.readyState > HTMLMediaElement.HAVE_NOTHING)) return;
      const wasPlaying = !element.paused;
      this.isStreaming = true;
      element.src = url;
      if (wasPlaying) element.play().catch(() => null);
    };
    recording.streamUrl().then(change, () => (this.hasFailed = element.error !== null));
  }

  /** Whether it has got going, or has played to its end, and so has a frame to show. */
  get hasStarted() {
    const { readyState, seeking, ended, currentTime } = this.element;
    return readyState >= HTMLMediaElement.HAVE_CURRENT_DATA && !seeking && (ended || Math.abs(currentTime - this.stoodAt) > 0.01);
  }

  /**
   * Plays, and steers towards a position.
   * @param {number} positionMs
   * @param {number} durationMs
   * @param {boolean} hasSound
   */
  follow(positionMs, durationMs, hasSound) {
    const element = this.element;
    if (element.error) return;
    if (element.readyState >= HTMLMediaElement.HAVE_METADATA && !element.seeking) this.steer(positionMs, durationMs);
    // Phones and tablets load nothing before this.
    this.speaker.play(element, hasSound);
  }

  /**
   * @param {number} positionMs
   * @param {number} durationMs
   */
  steer(positionMs, durationMs) {
    const element = this.element;
    const lastMs = element.duration * 1000 - 1;
    const behindMs = Math.min(positionMs, lastMs) - element.currentTime * 1000;
    const lagMs = element.loop ? behindMs - Math.round(behindMs / durationMs) * durationMs : behindMs;
    const now = performance.now();
    if (Math.abs(lagMs) > SEEK_BEYOND_MS && now > this.seekedAt + SEEK_PAUSE_MS) {
      const aimMs = positionMs + Math.max(0, this.seekMs);
      this.stoodAt = Math.min(element.loop ? aimMs % durationMs : aimMs, lastMs) / 1000;
      element.currentTime = this.stoodAt;
      this.seekedAt = now;
      this.seekMs = -1;
    } else {
      const isAdrift = Math.abs(lagMs) > (element.playbackRate === 1 ? DRIFT_BEGINS_MS : DRIFT_ENDS_MS);
      const rate = isAdrift ? 1 + Math.sign(lagMs) * (element.muted ? CATCH_UP.silent : CATCH_UP.heard) : 1;
      if (element.playbackRate !== rate) element.playbackRate = rate;
    }
  }

  /** Frees the decoder now, and not whenever the element is collected. */
  close() {
    clearTimeout(this.openTimer);
    emptyPlayer(this.element);
    URL.revokeObjectURL(this.storedUrl);
  }
}

function videoElement() {
  const video = document.createElement('video');
  video.className = 'fill';
  video.muted = true;
  video.setAttribute('playsinline', '');
  return video;
}

/** @param {HTMLMediaElement} element */
function emptyPlayer(element) {
  element.pause();
  element.removeAttribute('src');
  element.load();
  element.remove();
}
