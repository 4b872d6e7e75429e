// Where a channel's pictures are made ready before their turn, and where those that failed sit out.

class Wings {
  /**
   * @param {Equipment} equipment
   * @param {() => void} onChange Called when a picture has become ready, or has failed.
   */
  constructor(equipment, onChange) {
    this.equipment = equipment;
    this.onChange = onChange;
    /** @type {Map<string, {picture: ?Picture, loading: Promise<void>, lineup: ?Lineup}>} */
    this.waiting = new Map();
    /** @type {Map<string, {cause: string, retryAtMs: number, backoff: Backoff}>} */
    this.failures = new Map();
    /** @type {?Lineup} The one that the failures belong to. A new program gets a new try. */
    this.failedIn = null;
  }

  /** @param {Item} item */
  failureOf(item) {
    if (this.failedIn !== this.equipment.lineup) this.failures.clear();
    this.failedIn = this.equipment.lineup;
    return this.failures.get(item.key);
  }

  /** @param {Item} item */
  isBenched(item) {
    const failure = this.failureOf(item);
    return failure !== undefined && this.equipment.clock.now() < failure.retryAtMs;
  }

  /**
   * Why an item could not be fetched or decoded, if so.
   * @param {Item} item
   */
  troubleWith(item) {
    const failure = this.failureOf(item);
    return failure ? failure.cause : this.equipment.files.troubleWith(item.blobs);
  }

  /**
   * Whether it can play to its end with no network. A scene waits for its zones, unless their files fail to come.
   * @param {Item} item
   * @param {number} atMs
   */
  isAtHand(item, atMs) {
    const { files, lineup } = this.equipment;
    const hasFiles = (/** @type {Item} */ each) => each.blobs.every(blob => files.has(blob));
    return hasFiles(item) && item.zones.every(zone => {
      const { items } = (lineup && lineup.slotAt(zone, atMs)) || { items: [] };
      return items.length === 0 || items.some(hasFiles) || files.troubleWith(items[0].blobs) !== null;
    });
  }

  /**
   * An item's picture, or null while that is being made.
   * @param {Item} item
   * @param {number} appearsMs
   */
  prepare(item, appearsMs) {
    const { lineup } = this.equipment;
    // Its zones may hold what has since been removed.
    const known = this.waiting.get(item.key);
    if (known && (item.zones.length === 0 || known.lineup === lineup)) return known.picture;
    this.discard(item.key);

    const cue = { atMs: appearsMs, playedMs: appearsMs - item.startedMs, isUrgent: item.levelKind === 'emergency' };
    const succeed = (/** @type {Picture} */ picture) => {
      if (this.waiting.get(item.key) !== entry) return picture.dispose();
      entry.picture = picture;
      this.failures.delete(item.key);
      this.onChange();
    };
    const fail = (/** @type {Error} */ error) => {
      if (this.waiting.get(item.key) !== entry) return;
      const { backoff } = this.failureOf(item) || { backoff: new Backoff() };
      this.waiting.delete(item.key);
      this.failures.set(item.key, { cause: error.message, retryAtMs: this.equipment.clock.now() + backoff.nextMs(), backoff });
      this.onChange();
    };
    /** @type {{picture: ?Picture, loading: Promise<void>, lineup: ?Lineup}} */
    const entry = { picture: null, lineup, loading: Picture.load(item.composition, this.equipment, cue).then(succeed, fail) };
    this.waiting.set(item.key, entry);
    return null;
  }

  /** Resolves when nothing that is being made now still is. */
  loaded() {
    return Promise.all(Array.from(this.waiting.values(), entry => entry.loading));
  }

  /**
   * Benches an item until the program changes. Returns whether that is news.
   * @param {Item} item
   * @param {string} cause
   */
  giveUp(item, cause) {
    if (this.isBenched(item)) return false;
    this.failures.set(item.key, { cause, retryAtMs: Infinity, backoff: new Backoff() });
    return true;
  }

  /** @param {Item} item One whose picture now belongs to a stage. */
  release(item) {
    this.waiting.delete(item.key);
  }

  /**
   * Drops the pictures of all other items. Returns `untilMs`, or the time before it at which one may be tried again.
   * @param {(?Item)[]} items
   * @param {number} untilMs
   */
  keepOnly(items, untilMs) {
    Array.from(this.waiting.keys()).filter(key => !items.some(item => item !== null && item.key === key)).forEach(key => this.discard(key));
    const nowMs = this.equipment.clock.now();
    return Math.min(untilMs, ...Array.from(this.failures.values(), failure => failure.retryAtMs).filter(atMs => atMs > nowMs));
  }

  /** @param {string} key */
  discard(key) {
    const entry = this.waiting.get(key);
    this.waiting.delete(key);
    if (entry && entry.picture) entry.picture.dispose();
  }
}
