// Follows one row of the timeline, the screen's or a zone's, and puts what is due on its stage. Times are the server's.

/** @typedef {{clip: Clip, rank: number}} Claim A wish for a decoder, by a video that plays (0), leaves (1) or is next (2). */

/** The next picture's videos are opened this long before they are due, if there are decoders to spare. */
const PREROLL_MS = 3000;
/** Most files arrive within this, which is too short a time for a stand-in to come and go. */
const ARRIVAL_PATIENCE_MS = 1000;

class Channel {
  /**
   * @param {?string} zone Null is the whole screen.
   * @param {Stage} stage
   * @param {?Stage} cover Where a zone's `fullscreen` items go.
   * @param {Equipment} equipment
   */
  constructor(zone, stage, cover, equipment) {
    this.zone = zone;
    this.stage = stage;
    this.cover = cover;
    this.stages = cover ? [stage, cover] : [stage];
    this.equipment = equipment;
    this.wings = new Wings(equipment, () => {
      this.lookAtMs = -Infinity;
      equipment.wake();
    });
    /** @type {?Item} What is on the stage, though it may still be arriving. */
    this.staged = null;
    /** @type {?Item} The last item below takeovers and closed hours, to come back to while its successor is fetched. */
    this.kept = null;
    /** @type {?{picture: Picture, dueMs: number}} */
    this.upcoming = null;
    /** @type {?Item} The item whose turn it is. */
    this.due = null;
    /** @type {?('skips' | 'failures')} Whether that lacks files, or could not be decoded. */
    this.miss = null;
    /** @type {?string} Why the item that is due is not on the stage. */
    this.fault = null;
    /** Whether what is on the stage is about to be replaced. */
    this.isChanging = false;
    this.lackingSinceMs = Infinity;
    this.lookAtMs = -Infinity;
    this.newsSeen = -1;
  }

  get pictures() {
    return flatten(this.stages.map(stage => stage.pictures));
  }

  /**
   * Itself, and the channels of the zones that it shows.
   * @returns {Channel[]}
   */
  get family() {
    const zones = this.stage.current ? this.stage.current.picture.zones : [];
    return [this, ...zones.map(zone => zone.channel)];
  }

  /**
   * Those of its family that no `fullscreen` item hides.
   * @returns {Channel[]}
   */
  get seen() {
    const [, ...zones] = this.family;
    const covering = zones.filter(zone => zone.cover && zone.cover.current).slice(-1);
    return [this, ...(covering.length > 0 ? covering : zones)];
  }

  /**
   * What keeps its item, or a part of that, off the screen.
   * @returns {Trouble[]}
   */
  get troubles() {
    /** @type {(kind: Trouble['kind'], messages: string[]) => Trouble[]} */
    const all = (kind, messages) => messages.map(message => ({ kind, message }));
    const own = all(this.due && this.wings.failureOf(this.due) ? 'playback' : 'download', this.fault ? [this.fault] : []);
    return own.concat(all('playback', flatten(this.stages.map(stage => stage.faults))));
  }

  get isSettled() {
    return !this.isChanging && this.stages.every(stage => stage.isAtRest);
  }

  /**
   * Brings its stages and their zones to a time. Returns the milliseconds until that is needed again.
   * @param {number} nowMs
   * @returns {number}
   */
  follow(nowMs) {
    const { staged, stage } = this;
    // A poster tells nobody what to do, so an emergency whose video fails gives way to its text.
    const broken = staged && staged.hasFallback && stage.faults[0];
    if (staged && broken && this.wings.giveUp(staged, broken)) this.lookAtMs = -Infinity;
    if (nowMs >= this.lookAtMs || this.newsSeen !== this.equipment.news) {
      this.newsSeen = this.equipment.news;
      this.lookAtMs = this.choose(nowMs);
    }
    const poses = this.stages.map(each => each.pose());
    const zones = flatten(this.pictures.map(picture => picture.zones)).map(zone => zone.channel.follow(nowMs));
    const prerollInMs = this.upcoming ? this.upcoming.dueMs - PREROLL_MS - nowMs : 0;
    return Math.min(this.lookAtMs - nowMs, prerollInMs > 0 ? prerollInMs : Infinity, ...poses, ...zones);
  }

  /**
   * Resolves once it shows what it will at a time that may lie ahead.
   * @param {number} atMs
   * @returns {Promise<void>}
   */
  prime(atMs) {
    this.choose(atMs);
    return this.isChanging ? this.wings.loaded().then(() => this.prime(atMs)) : Promise.resolve();
  }

  /**
   * Stages or prepares the best item there is, and prepares the next. Returns when to choose again.
   * @param {number} nowMs
   */
  choose(nowMs) {
    const { staged, wings, equipment: { lineup } } = this;
    const slot = lineup && lineup.slotAt(this.zone, nowMs);
    this.fault = this.upcoming = this.due = this.miss = null;
    this.isChanging = false;
    // A scene that stays while its successor is fetched keeps what its zones show.
    if (!lineup || !slot) return wings.keepOnly([], Infinity);

    const due = slot.items.length > 0 ? slot.items[0] : null;
    const lingering = flatten([staged, this.kept].map(each => {
      return each && due && lineup.mayLinger(each, due, nowMs) ? [Object.assign({}, each, { endsMs: Infinity })] : [];
    }));
    // While its new data is fetched, the item that is due stays as it is, rather than give way to the one before it.
    const asItWas = lingering.filter(each => this.isStaged(each) && isSameContent(each, due));
    const item = this.firstPlayable(flatten([slot.items.slice(0, 1), asItWas, slot.items.slice(1), lingering]), nowMs);
    // A lone item's anchor may lie weeks back, and what does not repeat would be over before anyone saw it.
    if (item && item.isAlone && playsOnce(item.composition.layers)) item.startedMs = staged && isSameContent(staged, item) ? staged.startedMs : nowMs;
    this.due = due;
    if (due && item !== due) this.miss = wings.failureOf(due) ? 'failures' : 'skips';
    const trouble = due && wings.troubleWith(due);
    if (due && trouble && !(item === due && this.isStaged(due))) this.fault = `${due.contentId} cannot be shown: ${trouble}`;

    this.lackingSinceMs = item === due ? Infinity : Math.min(this.lackingSinceMs, nowMs);
    const patienceEndsMs = this.lackingSinceMs + ARRIVAL_PATIENCE_MS;
    const isUrgent = [staged, due].some(each => each !== null && each.levelKind === 'emergency');
    if (item !== due && staged && !this.isStaged(item) && !isUrgent && nowMs < patienceEndsMs) {
      this.isChanging = true;
      return wings.keepOnly([], Math.min(slot.endsMs, patienceEndsMs));
    }

    const picture = item && !this.isStaged(item) ? wings.prepare(item, nowMs) : null;
    this.isChanging = item !== null && picture === null && !this.isStaged(item);
    if (!this.isChanging) this.present(item, picture);
    if (item === due && !this.isChanging) this.fault = null;

    const after = slot.endsMs === Infinity ? null : lineup.slotAt(this.zone, slot.endsMs);
    const next = after && this.firstPlayable(after.items, slot.endsMs);
    const ready = next && !this.isChanging && !this.isStaged(next) && wings.prepare(next, slot.endsMs);
    if (ready) this.upcoming = { picture: ready, dueMs: slot.endsMs };
    return wings.keepOnly([item, next], slot.endsMs);
  }

  /** @param {?Item} item */
  isStaged(item) {
    return item !== null && this.staged !== null && item.key === this.staged.key;
  }

  /**
   * @param {Item[]} items
   * @param {number} atMs
   */
  firstPlayable(items, atMs) {
    return items.find(item => !this.wings.isBenched(item) && (this.isStaged(item) || this.wings.isAtHand(item, atMs))) || null;
  }

  /**
   * @param {?Item} item
   * @param {?Picture} picture None if the item is on the stage already.
   */
  present(item, picture) {
    const { staged, cover } = this;
    this.staged = item;
    if (!item) return this.stages.forEach(stage => stage.empty());
    if (LEVEL_KINDS.indexOf(item.levelKind) > LEVEL_KINDS.indexOf('closed')) this.kept = item;
    const stage = cover && item.fullscreen ? cover : this.stage;
    if (cover && cover.current && stage !== cover) {
      cover.empty();
      // What the zone showed before it was covered must not be seen again as the cover lifts.
      stage.clear();
    }
    if (picture) this.wings.release(item);
    if (picture && !isSameContent(item, staged)) stage.show(picture, item);
    else stage.carryOn(picture, item);
  }

  /**
   * The videos that want a decoder.
   * @param {number} nowMs
   * @returns {Claim[]}
   */
  claims(nowMs) {
    const upcoming = this.upcoming && this.upcoming.dueMs - PREROLL_MS <= nowMs ? this.upcoming.picture.claims(2, nowMs) : [];
    const stages = this.cover && this.cover.current ? [this.cover] : this.stages;
    return flatten(stages.map(stage => stage.claims(nowMs))).concat(upcoming);
  }

  /**
   * Plays flipbooks and videos. Returns the milliseconds until that is needed again.
   * @param {number} nowMs
   * @param {boolean} isLeaving
   */
  play(nowMs, isLeaving) {
    return Math.min(...this.stages.map(stage => stage.play(nowMs, isLeaving)));
  }

  clear() {
    this.staged = this.kept = this.upcoming = this.due = this.miss = this.fault = null;
    this.isChanging = false;
    this.lookAtMs = -Infinity;
    this.wings.keepOnly([], Infinity);
    this.stages.forEach(stage => stage.clear());
  }
}

/**
 * Whether two items show the same, though perhaps with other data or at another size.
 * @param {Item} item
 * @param {?Item} other
 */
function isSameContent(item, other) {
  return other !== null && item.contentId === other.contentId && item.version === other.version;
}
