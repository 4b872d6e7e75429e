// Puts the item that is due on the stage. Whatever goes wrong, the last good picture stays up.

class Playback {
  /**
   * @param {HTMLElement} element
   * @param {Equipment} equipment
   * @param {Clock} clock
   * @param {() => void} onChange Called when `showing` or `faults` may have changed.
   */
  constructor(element, equipment, clock, onChange) {
    this.stage = new Stage(element, equipment.decoders, () => this.settle());
    this.soundtrack = new Soundtrack(equipment, clock, onChange);
    this.equipment = equipment;
    this.clock = clock;
    this.onChange = onChange;
    /** @type {?{revision: string, program: Program}} */
    this.playing = null;
    /** @type {?{key: string, showing: Showing}} What is on the stage, though it may still be arriving. */
    this.staged = null;
    /** @type {?Showing} What has arrived. */
    this.showing = null;
    /** @type {?string} Why the item that is due is not on the stage. */
    this.fault = null;
    /** @type {Map<string, Promise<Picture>>} The item that is due and the next, until they go on the stage. */
    this.prepared = new Map();
    this.backoff = new Backoff();
    this.timer = 0;
    /** Counts calls of `step`, so that a slow load can tell that it has been overtaken. */
    this.steps = 0;
  }

  get faults() {
    return [this.fault, ...this.stage.faults, this.soundtrack.fault, this.equipment.speaker.fault];
  }

  /**
   * @param {string} revision
   * @param {Program} program
   */
  play(revision, program) {
    this.playing = { revision, program };
    this.fault = null;
    this.backoff.reset();
    this.equipment.speaker.volume = program.volume === undefined ? 100 : program.volume;
    // If this program has sound, it finds out for itself.
    this.equipment.speaker.isRefused = false;
    this.soundtrack.play(program.default);
    this.step();
  }

  stop() {
    this.playing = this.staged = this.showing = this.fault = null;
    this.equipment.speaker.isRefused = false;
    this.soundtrack.play(null);
    this.stage.clear();
    this.stage.animate();
    this.step();
  }

  /** Tries sound again. Some browsers allow it only from within the handler of a key or a tap. */
  touched() {
    this.equipment.speaker.isRefused = false;
    this.stage.animate();
    this.soundtrack.follow();
    this.onChange();
  }

  /** Shows what is due now, and sets a timer for when that ends. */
  step() {
    const step = ++this.steps;
    clearTimeout(this.timer);
    const position = this.playing && loopPosition(this.playing.program.default, this.clock.now());
    if (!this.playing || !position) return this.discardAllBut([]);
    const { revision, program } = this.playing;
    const [due, next] = [0, 1].map(ahead => itemOf(program, position.index + ahead));
    this.discardAllBut([due.key, next.key]);
    const leftMs = () => (position.endsMs === null ? Infinity : position.endsMs - this.clock.now());
    this.stepIn(leftMs());

    const { startedMs, endsMs } = position;
    const slot = { startedAt: startedMs - this.clock.originMs, lastsMs: endsMs === null ? Infinity : endsMs - startedMs };
    const before = this.staged;
    const loading = before && before.key === due.key ? Promise.resolve(null) : this.prepare(due, endsMs === null ? null : slot.startedAt);
    const present = (/** @type {?Picture} */ picture) => {
      if (step !== this.steps) return;
      this.staged = { key: due.key, showing: { revision, contentId: due.contentId, version: due.version } };
      this.fault = null;
      this.prepared.delete(due.key);
      const isSame = before && before.showing.contentId === due.contentId && before.showing.version === due.version;
      // The anchor of a loop's only item may lie weeks back, and what does not repeat would be over before anyone saw it.
      const shown = picture || (this.stage.current && this.stage.current.picture);
      const repeats = shown && shown.clips.length > 0 && shown.clips.every(clip => clip.video.loop);
      const turn = endsMs !== null || repeats ? slot : null;
      if (picture && !isSame) this.stage.show(picture, turn);
      else this.stage.carryOn(picture, turn);
      this.settle();
      if (next.key !== due.key) {
        const dueAt = slot.startedAt + slot.lastsMs;
        const expect = (/** @type {Picture} */ ready) => step === this.steps && this.stage.expect({ picture: ready, dueAt });
        this.prepare(next, dueAt).then(expect, () => null);
      }
      this.equipment.files.keep(revision, program, this.clock);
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
    if (delayMs !== Infinity) this.timer = after(delayMs, () => this.step());
  }

  settle() {
    if (this.staged && this.stage.isAtRest) this.showing = this.staged.showing;
    this.onChange();
  }

  /**
   * @param {ReturnType<typeof itemOf>} item
   * @param {?number} startsAt
   */
  prepare(item, startsAt) {
    const playedMs = () => (startsAt === null ? 0 : performance.now() - startsAt);
    const picture = this.prepared.get(item.key) || Picture.load(item.composition, this.equipment, playedMs);
    this.prepared.set(item.key, picture);
    picture.catch(() => this.prepared.delete(item.key));
    return picture;
  }

  /** @param {string[]} keys */
  discardAllBut(keys) {
    this.prepared.forEach((loading, key) => {
      if (keys.includes(key)) return;
      this.prepared.delete(key);
      loading.then(picture => this.stage.discard(picture), () => null);
    });
  }
}

/**
 * What an item of the loop shows. Equal keys mean equal pictures.
 * @param {Program} program
 * @param {number} index
 */
function itemOf(program, index) {
  const contentId = program.default.items[index % program.default.items.length].contentId;
  const { version, source } = program.contents[contentId];
  return { contentId, version, composition: source.composed, key: JSON.stringify([contentId, version, source]) };
}
