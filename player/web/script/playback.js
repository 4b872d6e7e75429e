// Plays a program on the screen. One loop moves everything, and sleeps until something next changes.

class Playback {
  /**
   * @param {HTMLElement} element
   * @param {{files: Files, decoders: Decoders, speaker: Speaker, clock: Clock}} devices
   * @param {{power: Power, plays: Plays, health: Health}} records
   * @param {() => void} onChange Called when `showing`, `offBy`, `isSettled` or `faults` may have changed.
   */
  constructor(element, devices, { power, plays, health }, onChange) {
    /** @type {Equipment} */
    this.equipment = Object.assign({ lineup: null, news: 0, wake: () => this.animate() }, devices);
    this.stage = new Stage(element, 'screen');
    this.channel = new Channel(null, this.stage, null, this.equipment);
    this.soundtrack = new Soundtrack(this.equipment, onChange);
    this.taps = new Taps(this);
    this.power = power;
    this.plays = plays;
    this.health = health;
    this.onChange = onChange;
    /** Whether a command keeps the screen black now. */
    this.isDark = false;
    /** @type {?Showing} What has arrived. */
    this.showing = null;
    /** @type {Clip[]} The videos that are meant to play now. */
    this.clips = [];
    /** @type {?Span} The one for which the downloads were put in order. */
    this.span = null;
    /** Whether files are being held for pictures of an earlier program. */
    this.holdsSpares = false;
    this.lastState = '';
    this.frame = 0;
    this.timer = 0;
    document.addEventListener('visibilitychange', () => this.animate());
  }

  /** Why the item that is due is not on the stage. */
  get fault() {
    return this.channel.fault;
  }

  /** Whether nothing is arriving or about to, in any zone either. */
  get isSettled() {
    return this.channel.family.every(channel => channel.isSettled);
  }

  /** @returns {CheckIn['power']['offBy']} */
  get offBy() {
    const item = this.channel.staged;
    if (this.isDark) return 'command';
    return item && item.levelKind === 'closed' ? 'opening_hours' : null;
  }

  get isEmergency() {
    const { lineup, clock } = this.equipment;
    return lineup !== null && lineup.isEmergency(clock.now());
  }

  get troubles() {
    return flatten(this.channel.family.map(channel => channel.troubles));
  }

  /** @returns {Trouble[]} They leave the picture as it should be. */
  get soundTroubles() {
    const faults = [this.soundtrack.fault, this.equipment.speaker.fault].filter(fault => fault !== null);
    return faults.map(message => ({ kind: 'device', message }));
  }

  get faults() {
    const { decoders: { count }, files } = this.equipment;
    const shortage = `the scene has ${this.clips.length} videos and this browser plays ${count} at a time, so the rest show their posters`;
    return [...this.troubles.map(trouble => trouble.message), this.clips.length > count ? shortage : null, ...this.soundTroubles.map(trouble => trouble.message), files.fault];
  }

  /**
   * @param {string} revision
   * @param {Program} program
   */
  play(revision, program) {
    const { speaker, clock } = this.equipment;
    this.equipment.lineup = new Lineup(revision, program);
    this.power.follow(this.equipment.lineup, clock.now());
    speaker.volume = program.volume === undefined ? 100 : program.volume;
    // If this program has sound, it finds out for itself.
    speaker.isRefused = false;
    this.keep(true);
    this.reconsider();
    this.soundtrack.follow();
  }

  stop() {
    this.equipment.lineup = null;
    this.equipment.speaker.isRefused = false;
    this.channel.clear();
    this.switchTo(true);
    this.plays.forget();
  }

  /** @param {boolean} isOn */
  switchTo(isOn) {
    if (isOn) this.power.switchOn();
    else this.power.switchOff(this.equipment.lineup, this.equipment.clock.now());
    this.reconsider();
  }

  /** Fetches every file again. What is on screen stays meanwhile. */
  clearCache() {
    this.equipment.files.wipe();
    this.keep(false);
    this.reconsider();
  }

  /**
   * Stores the program, and has its files fetched.
   * @param {boolean} holdsSpares Whether what has been on may still have to stand in.
   */
  keep(holdsSpares) {
    const { lineup, files, clock } = this.equipment;
    if (!lineup) return;
    const kept = holdsSpares ? this.channel.kept : null;
    const items = holdsSpares ? [kept, ...this.channel.family.map(channel => channel.staged)] : [];
    const spares = flatten(items.map(item => (item ? item.blobs.concat(item.loop.sound || []) : [])));
    const needed = lineup.blobsByNeed(clock.now());
    const hashes = new Set(needed.map(blob => blob.hash));
    this.holdsSpares = spares.some(blob => !hashes.has(blob.hash));
    this.span = lineup.spanAt(clock.now());
    files.keep({ revision: lineup.revision, program: lineup.program, kept, savedAt: clock.now() }, needed, spares);
  }

  /** Tries sound again. Some browsers allow it only from within the handler of a key or a tap. */
  touched() {
    this.equipment.speaker.isRefused = false;
    this.animate();
    this.soundtrack.follow();
    this.onChange();
  }

  /** Chooses afresh what to show, because the program, the clock or the files at hand have changed. */
  reconsider() {
    this.equipment.news++;
    this.animate();
  }

  /** Brings everything to this instant, and asks to be called again only if something will change. */
  animate() {
    cancelAnimationFrame(this.frame);
    clearTimeout(this.timer);
    const nowMs = this.equipment.clock.now();
    const [darkForMs, before] = [this.power.darkForMs(this.equipment.lineup, nowMs), this.stage.current];
    if (darkForMs > 0 && !this.isDark) this.darken();
    this.isDark = darkForMs > 0;
    this.taps.review(nowMs);
    const followWaitMs = this.isDark ? darkForMs : this.channel.follow(nowMs);
    this.shareDecoders(nowMs);
    const waitMs = Math.min(followWaitMs, this.channel.play(nowMs, false));
    // A hidden page gets no animation frames, yet has to reach its end state.
    const isMoving = waitMs <= 0 && !document.hidden;
    const nextFrame = (/** @type {number} */ at) => {
      this.health.countFrame(at);
      this.animate();
    };
    if (isMoving) this.frame = requestAnimationFrame(nextFrame);
    else if (waitMs !== Infinity) this.timer = after(waitMs > 0 ? waitMs : 250, () => this.animate());

    if (!isMoving) this.health.rest();
    if (this.stage.current !== before && !document.hidden) this.health.countFrame(null);
    this.plays.observe(document.hidden ? [] : this.channel.seen);
    this.taps.showPointer();
    this.playSound();
    this.tendFiles(nowMs);
    const [item, lineup] = [this.channel.staged, this.equipment.lineup];
    if (!item) this.showing = this.isDark && lineup ? { revision: lineup.revision, contentId: BLACK, version: 1, levelId: '' } : null;
    else if (this.stage.isAtRest) this.showing = { revision: item.revision, contentId: item.contentId, version: item.version, levelId: item.levelId, visit: item.visit };
    const state = JSON.stringify([this.showing, this.offBy, this.isEmergency, this.isSettled, this.faults, this.equipment.files.isComplete]);
    if (state === this.lastState) return;
    this.lastState = state;
    this.onChange();
  }

  /** Takes all off the stage, which also ends its sound and frees its decoders. */
  darken() {
    this.channel.clear();
    this.showing = null;
    this.stage.element.style.backgroundColor = 'black';
  }

  /**
   * Where there are too few, the largest videos of the pictures that are arriving get them.
   * @param {number} nowMs
   */
  shareDecoders(nowMs) {
    const areaOf = (/** @type {Claim} */ { clip }) => clip.rect.w * clip.rect.h;
    const claims = this.channel.claims(nowMs).sort((a, b) => a.rank - b.rank || areaOf(b) - areaOf(a));
    this.clips = claims.filter(claim => claim.rank === 0).map(claim => claim.clip);
    this.equipment.decoders.share(claims.map(claim => claim.clip));
  }

  /** One background sound plays: the screen's loop's, or else that of the first zone with one. */
  playSound() {
    const loops = this.channel.family.map(channel => channel.staged && channel.staged.loop);
    this.soundtrack.play(loops.find(loop => loop && loop.sound && this.equipment.files.has(loop.sound)) || null);
  }

  /** @param {number} nowMs */
  tendFiles(nowMs) {
    const { lineup, files } = this.equipment;
    if (!lineup) return;
    if (this.holdsSpares && files.isComplete && this.isSettled) this.keep(false);
    const span = lineup.spanAt(nowMs);
    if (span !== this.span && !files.isComplete) files.fetch(lineup.blobsByNeed(nowMs));
    this.span = span;
  }
}

/**
 * Sets a timer, for no longer than the 24 days after which timers overflow.
 * @param {number} delayMs
 * @param {() => void} action
 */
function after(delayMs, action) {
  return setTimeout(action, Math.min(Math.ceil(delayMs), 2 ** 30));
}
