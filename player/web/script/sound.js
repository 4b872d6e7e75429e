// Sound: the display's volume, a browser's refusal to be heard, and a loop's background sound.

const SOUNDTRACK_FOLLOW_MS = 500;

class Speaker {
  /** @param {() => void} onChange Called when `fault` may have changed. */
  constructor(onChange) {
    this.onChange = onChange;
    /** From 0 to 100. */
    this.volume = 100;
    /** Whether the browser has refused sound, as most do until someone has touched the page. */
    this.isRefused = false;
  }

  get fault() {
    const fault = 'sound is muted, because the browser allows none until someone presses a key or taps the screen';
    return this.isRefused && this.volume > 0 ? fault : null;
  }

  /**
   * Keeps an element playing: with its sound if it has any and the browser allows that, and else muted.
   * @param {HTMLMediaElement} element
   * @param {boolean} hasSound
   */
  play(element, hasSound) {
    const isHeard = hasSound && this.volume > 0 && !this.isRefused;
    element.muted = !isHeard;
    element.volume = this.volume / 100;
    // Playing one that has ended would start it again.
    if (!element.paused || element.ended) return;
    element.play().catch((/** @type {Error} */ error) => {
      if (!isHeard || error.name !== 'NotAllowedError') return;
      this.isRefused = true;
      this.play(element, hasSound);
      this.onChange();
    });
  }
}

/** Plays a loop's background sound, in step with the loop's anchor. */
class Soundtrack {
  /**
   * @param {Equipment} equipment
   * @param {() => void} onChange Called when `fault` may have changed.
   */
  constructor({ files, speaker, clock }, onChange) {
    this.files = files;
    this.speaker = speaker;
    this.clock = clock;
    this.onChange = onChange;
    /** @type {?BlobRef} */
    this.sound = null;
    this.anchorMs = 0;
    /** @type {?Track<HTMLAudioElement>} */
    this.track = null;
    /** @type {?string} */
    this.fault = null;
    this.timer = 0;
  }

  /** @param {?Loop} loop */
  play(loop) {
    const sound = (loop && loop.sound) || null;
    this.anchorMs = loop ? loop.anchorMs : 0;
    if ((sound && sound.hash) === (this.sound && this.sound.hash)) return;
    this.sound = sound;
    this.fault = null;
    this.open();
  }

  open() {
    const sound = this.sound;
    clearTimeout(this.timer);
    if (this.track) this.track.close();
    this.track = null;
    if (!sound) return;
    const start = (/** @type {Recording} */ recording) => {
      if (sound !== this.sound) return;
      this.track = new Track(byId('backstage').appendChild(new Audio()), recording, true, this.speaker);
      this.follow();
    };
    this.files.recording(sound, 'sound').then(start, (/** @type {Error} */ error) => sound === this.sound && this.fail(error.message));
  }

  follow() {
    const track = this.track;
    if (!track) return;
    if (track.hasFailed) return this.fail('the browser cannot decode it');
    const durationMs = track.element.duration * 1000;
    const playedMs = (this.clock.now() - this.anchorMs) % durationMs;
    track.follow((playedMs + durationMs) % durationMs, durationMs, true);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.follow(), SOUNDTRACK_FOLLOW_MS);
    if (!this.fault || !track.hasStarted) return;
    this.fault = null;
    this.onChange();
  }

  /** @param {string} cause */
  fail(cause) {
    this.fault = `the background sound cannot be played: ${cause}`;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.open(), MEDIA_RETRY_MS);
    this.onChange();
  }
}
