// What the page can measure of itself, what has lately gone wrong, and how the run before this one ended.

const MOST_ERRORS = 10;
const QUOTA_LOOK_MS = 60000;
/** A faster panel is not held to more than this. */
const SHORTEST_FRAME_MS = 1000 / 60;

class Health {
  /** @param {Clock} clock */
  constructor(clock) {
    this.clock = clock;
    this.framesPresented = 0;
    this.framesDropped = 0;
    /** The panel's pace, as the least time between two frames. */
    this.frameMs = Infinity;
    /** @type {?number} When the last frame of the present motion was. */
    this.frameAt = null;
    /** @type {?number} */
    this.freeDiskBytes = null;
    /** @type {RecentError[]} */
    this.errors = [];
    this.measureQuota();
    setInterval(() => this.measureQuota(), QUOTA_LOOK_MS);
  }

  measureQuota() {
    const take = (/** @type {StorageEstimate} */ { quota, usage }) => (this.freeDiskBytes = quota ? Math.max(0, Math.floor(quota - (usage || 0))) : null);
    if ('storage' in navigator) attempt(() => navigator.storage.estimate().then(take, () => null));
  }

  /** @param {?number} at The time of a frame of motion. Null is a picture's first frame. */
  countFrame(at) {
    this.framesPresented++;
    if (at !== null && this.frameAt !== null) {
      this.frameMs = Math.max(SHORTEST_FRAME_MS, Math.min(this.frameMs, at - this.frameAt));
      this.framesDropped += Math.max(0, Math.round((at - this.frameAt) / this.frameMs) - 1);
    }
    this.frameAt = at;
  }

  /** The time until the next motion is no dropped frame. */
  rest() {
    this.frameAt = null;
  }

  /**
   * @param {Trouble} trouble
   * @param {boolean} lasts Whether it keeps something off the screen.
   */
  note({ kind, message }, lasts = false) {
    const others = this.errors.filter(error => error.message !== message);
    this.errors = others.concat({ atMs: Math.round(this.clock.now()), kind, message, lasts }).slice(-MOST_ERRORS);
  }

  /**
   * @param {Trouble[]} troubles All that now keep something off the screen.
   * @param {Trouble[]} unseen Those that do not. They are kept listed, as the server takes any other fault for the worst.
   */
  follow(troubles, unseen) {
    this.errors.forEach(error => (error.lasts = error.lasts && troubles.some(({ message }) => message === error.message)));
    const isNew = (/** @type {Trouble} */ { message }) => !this.errors.some(error => error.lasts && error.message === message);
    troubles.filter(isNew).forEach(trouble => this.note(trouble, true));
    unseen.filter(({ message }) => !this.errors.some(error => error.message === message)).forEach(trouble => this.note(trouble));
  }

  /** @param {Files} files */
  report(files) {
    const { framesPresented, framesDropped, freeDiskBytes, errors: recentErrors } = this;
    const clockSkewMs = this.clock.confirmedMs === null ? null : Math.round(Date.now() - this.clock.now());
    return { framesPresented, framesDropped, freeDiskBytes, clockSkewMs, download: files.progress, recentErrors };
  }
}

/** One load of the page. */
class Run {
  /** @param {string} key Names this screen among those that share the browser. */
  constructor(key) {
    this.key = `${key} ending`;
    this.id = randomDigits(16);
    /** @type {?string} */
    this.previous = recall(this.key);
    this.isCommanded = false;
    // This stands unless the page gets to say otherwise.
    remember(this.key, 'abrupt');
    window.addEventListener('pageshow', () => remember(this.key, 'abrupt'));
    window.addEventListener('pagehide', () => remember(this.key, this.isCommanded ? 'commanded' : 'stopped'));
  }

  restart() {
    this.isCommanded = true;
    location.reload();
  }

  report() {
    return { id: this.id, ageMs: Math.round(performance.now()), previous: this.previous };
  }
}
