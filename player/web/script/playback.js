// Puts the item that is due on the stage. Whatever goes wrong, the last good picture stays up.

class Playback {
  /**
   * @param {HTMLElement} element
   * @param {Files} files
   * @param {Clock} clock
   * @param {() => void} onChange Called when `showing` or `fault` may have changed.
   */
  constructor(element, files, clock, onChange) {
    this.stage = new Stage(element, () => this.settle());
    this.files = files;
    this.clock = clock;
    this.onChange = onChange;
    /** @type {?{revision: string, program: Program}} */
    this.playing = null;
    /** @type {?{key: string, showing: Showing}} What is on the stage, though it may still be arriving. */
    this.staged = null;
    /** @type {?Showing} What has arrived. */
    this.showing = null;
    /** @type {?string} */
    this.fault = null;
    /** @type {Map<string, Promise<Picture>>} The item that is due and the next, until they go on the stage. */
    this.prepared = new Map();
    this.backoff = new Backoff();
    this.timer = 0;
    /** Counts calls of `step`, so that a slow load can tell that it has been overtaken. */
    this.steps = 0;
  }

  /**
   * @param {string} revision
   * @param {Program} program
   */
  play(revision, program) {
    this.playing = { revision, program };
    this.fault = null;
    this.backoff.reset();
    this.step();
  }

  stop() {
    this.playing = this.staged = this.showing = this.fault = null;
    this.step();
    this.stage.clear();
  }

  /** Shows what is due now, and sets a timer for when that ends. */
  step() {
    const step = ++this.steps;
    clearTimeout(this.timer);
    const position = this.playing && loopPosition(this.playing.program.default, this.clock.now());
    if (!this.playing || !position) return this.discardAllBut([]);
    const { revision, program } = this.playing;
    const [due, next] = [0, 1].map(ahead => turnOf(program, position.index + ahead));
    this.discardAllBut([due.key, next.key]);
    const leftMs = () => (position.endsMs === null ? Infinity : position.endsMs - this.clock.now());
    this.stepIn(leftMs());

    const before = this.staged;
    const loading = before && before.key === due.key ? Promise.resolve(null) : this.prepare(due);
    const present = (/** @type {?Picture} */ picture) => {
      if (step !== this.steps) return;
      this.staged = { key: due.key, showing: { revision, contentId: due.contentId, version: due.version } };
      this.fault = null;
      this.prepared.delete(due.key);
      if (!picture) {
        this.settle();
      } else if (before && before.showing.contentId === due.contentId && before.showing.version === due.version) {
        this.stage.exchange(picture);
      } else {
        // Screens that share a loop of several items keep in step, down to their transitions.
        const lateMs = position.endsMs === null ? 0 : Math.max(0, this.clock.now() - position.startedMs);
        this.stage.show(picture, performance.now() - lateMs);
      }
      if (next.key !== due.key) this.prepare(next);
      this.files.keep(revision, program, this.clock);
    };
    loading.then(present).catch((/** @type {Error} */ error) => {
      if (step !== this.steps) return;
      this.fault = `${due.contentId} cannot be shown: ${error.message}`;
      this.stepIn(Math.min(leftMs(), this.backoff.nextMs()));
      this.onChange();
    });
  }

  /** @param {number} delayMs */
  stepIn(delayMs) {
    clearTimeout(this.timer);
    // Timers overflow after 24 days.
    if (delayMs !== Infinity) this.timer = setTimeout(() => this.step(), Math.min(Math.ceil(delayMs), 2 ** 30));
  }

  settle() {
    if (this.staged && this.stage.isAtRest) this.showing = this.staged.showing;
    this.onChange();
  }

  /** @param {ReturnType<typeof turnOf>} turn */
  prepare(turn) {
    const picture = this.prepared.get(turn.key) || Picture.load(turn.composition, this.files);
    this.prepared.set(turn.key, picture);
    picture.catch(() => this.prepared.delete(turn.key));
    return picture;
  }

  /** @param {string[]} keys */
  discardAllBut(keys) {
    this.prepared.forEach((loading, key) => {
      if (keys.includes(key)) return;
      this.prepared.delete(key);
      loading.then(picture => picture.dispose(), () => null);
    });
  }
}

/**
 * What an item of the loop shows. Equal keys mean equal pictures.
 * @param {Program} program
 * @param {number} index
 */
function turnOf(program, index) {
  const contentId = program.default.items[index % program.default.items.length].contentId;
  const { version, source } = program.contents[contentId];
  return { contentId, version, composition: source.composed, key: JSON.stringify([contentId, version, source]) };
}
