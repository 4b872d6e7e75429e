// Proof of play: running totals of what has been on screen. The server keeps the highest that it sees of each, so they
// are repeated until it has settled them, and none counts twice.

/** A page that is killed loses at most this much of its time on screen. */
const PLAYS_SAVE_MS = 5000;
/** Chromium may take a minute to write `localStorage` to disk, so IndexedDB has this hour's tallies and these before. */
const FINALS_COPIED = 100;
/** A longer gap between two counts means that the device slept. */
const LONGEST_GAP_MS = 30000;

/**
 * @typedef {object} Watch What is known of one channel.
 * @property {?Item} shown
 * @property {?{name: string, item: Item, isDecided: boolean, lacksFiles: boolean}} turn That of the item that is due.
 */

/** @param {Tally} tally */
function finalOf(tally) {
  return Object.assign(tally, { shownMs: Math.floor(tally.shownMs), isFinal: true });
}

class Plays {
  /**
   * @param {Store} store
   * @param {string} run
   * @param {Clock} clock
   */
  constructor(store, run, clock) {
    this.store = store;
    this.keys = { growing: `${store.key} plays`, final: `${store.key} final plays` };
    this.run = run;
    this.clock = clock;
    /** @type {Tally[]} This hour's. */
    this.growing = recall(this.keys.growing) || [];
    /** @type {Tally[]} Oldest first. They are stored apart, as weeks of them are too much to write every few seconds. */
    this.final = recall(this.keys.final) || [];
    this.hourMs = 0;
    this.countedAt = performance.now();
    /** @type {Map<string, Watch>} */
    this.watches = new Map();
    this.hasNews = false;
    this.isForgotten = false;
    this.finish();
    const recalled = this.final;
    store.plays().then(copies => this.isForgotten || this.recover(copies, recalled));
    setInterval(() => this.save(), PLAYS_SAVE_MS);
    window.addEventListener('pagehide', () => this.observe([]));
  }

  /** @param {Channel[]} channels All that can be seen now: the screen's, and then those of zones. */
  observe(channels) {
    this.count();
    const [before, scene] = [this.watches, channels.length > 0 && channels[0].staged];
    this.watches = new Map();
    channels.forEach(channel => {
      // A scene's zones are new objects whenever it is composed anew, and have not begun again for that.
      const name = channel.zone === null || !scene ? '' : `${scene.contentId} ${channels[0].family.indexOf(channel)}`;
      this.watches.set(name, this.watch(channel, before.get(name) || { shown: null, turn: null }));
    });
    if (this.hasNews || before.size > this.watches.size) this.save();
  }

  /**
   * @param {Channel} channel
   * @param {Watch} before
   * @returns {Watch}
   */
  watch(channel, { shown, turn }) {
    const { staged, due, miss } = channel;
    const isSame = staged && shown && staged.contentId === shown.contentId && staged.version === shown.version;
    const comesAgain = staged && shown && staged.startedMs !== shown.startedMs && this.clock.now() >= shown.endsMs;
    if (staged && (!isSame || comesAgain)) this.add(staged, 'plays');

    const name = due ? `${due.contentId} ${due.isAlone ? due.version : due.startedMs}` : '';
    // Files that are on their way may yet come in time, so only the end of the turn tells.
    if (turn && turn.name !== name && !turn.isDecided && turn.lacksFiles) this.add(turn.item, 'skips');
    const next = turn && turn.name === name ? turn : due && { name, item: due, isDecided: false, lacksFiles: false };
    if (next && !next.isDecided) {
      next.lacksFiles = miss === 'skips';
      if (miss && channel.fault) this.add(next.item, miss);
      next.isDecided = miss ? channel.fault !== null : channel.isStaged(due);
    }
    return { shown: staged, turn: next };
  }

  /** Adds the time since the last count to all that is on screen, each part in its own hour. */
  count() {
    const [now, nowMs] = [performance.now(), this.clock.now()];
    let leftMs = Math.min(now - this.countedAt, LONGEST_GAP_MS);
    const spend = (/** @type {number} */ ms) => {
      leftMs -= ms;
      this.watches.forEach(({ shown }) => shown && this.add(shown, 'shownMs', ms));
    };
    this.countedAt = now;
    // It never goes back, as an hour that is final must not begin again when the clock is set.
    const hourMs = nowMs - (nowMs % HOUR_MS);
    if (hourMs > this.hourMs) {
      spend(Math.max(0, leftMs - (nowMs - hourMs)));
      this.finish();
      this.hourMs = hourMs;
    }
    spend(leftMs);
  }

  /**
   * @param {Item} item
   * @param {'plays' | 'shownMs' | 'skips' | 'failures'} total
   */
  add(item, total, amount = 1) {
    // The same content may be on in several looks, which share a tally.
    const [contentId] = item.contentId.split('#');
    if ([BLACK, STANDBY].includes(contentId) || amount <= 0) return;
    let tally = this.growing.find(each => each.contentId === contentId);
    if (!tally) {
      tally = { run: this.run, hourMs: this.hourMs, contentId, plays: 0, shownMs: 0, skips: 0, failures: 0, isFinal: false };
      this.growing.push(tally);
    }
    tally[total] += amount;
    if (total !== 'shownMs') this.hasNews = true;
  }

  /** Makes final the tallies of an hour or a run that is over. */
  finish() {
    if (this.growing.length === 0) return;
    this.final = this.final.concat(this.growing.splice(0).map(finalOf));
    remember(this.keys.final, this.final);
    remember(this.keys.growing, null);
  }

  /**
   * Takes in what a run that was killed had counted since `localStorage` was last written.
   * @param {Tally[]} copies
   * @param {Tally[]} recalled
   */
  recover(copies, recalled) {
    const isSame = (/** @type {Tally} */ a, /** @type {Tally} */ b) => a.run === b.run && a.hourMs === b.hourMs && a.contentId === b.contentId;
    const sum = (/** @type {Tally} */ tally) => tally.plays + Math.floor(tally.shownMs) + tally.skips + tally.failures;
    const newer = copies.filter(copy => !recalled.some(tally => isSame(tally, copy) && sum(tally) >= sum(copy)));
    if (newer.length === 0) return;
    this.final = this.final.filter(tally => !newer.some(copy => isSame(tally, copy))).concat(newer.map(finalOf));
    remember(this.keys.final, this.final);
  }

  save() {
    this.count();
    this.hasNews = false;
    if (this.growing.length === 0) return;
    remember(this.keys.growing, this.growing);
    this.store.savePlays(this.final.slice(-FINALS_COPIED).concat(this.growing));
  }

  /** What the next check-in carries. */
  report() {
    this.count();
    const growing = this.growing.map(tally => Object.assign({}, tally, { shownMs: Math.floor(tally.shownMs) }));
    return this.final.concat(growing).slice(0, MAX_TALLIES);
  }

  /** @param {Tally[]} tallies Those of a check-in whose final ones the server has stored for good. */
  settle(tallies) {
    if (!tallies.some(tally => tally.isFinal)) return;
    const settled = new Set(tallies);
    this.final = this.final.filter(tally => !settled.has(tally));
    remember(this.keys.final, this.final);
  }

  /** The screen has lost its display, and the next one must not get that one's plays. */
  forget() {
    this.growing = [];
    this.final = [];
    this.isForgotten = true;
    this.store.savePlays([]);
    remember(this.keys.growing, null);
    remember(this.keys.final, null);
  }
}
