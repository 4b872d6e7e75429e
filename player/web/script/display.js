// The web display: joins the check-in loop to playback, and starts them.

/** A window that is being dragged to a new size asks for a new composition only once it has stopped. */
const RESIZE_PAUSE_MS = 300;

class Display {
  /** @param {Identity} identity */
  constructor(identity) {
    const server = new Server(identity);
    this.identity = identity;
    this.clock = new Clock(identity.key);
    this.run = new Run(identity.key);
    this.health = new Health(this.clock);
    const store = new Store(identity.key);
    this.plays = new Plays(store, this.run.id, this.clock);
    /** @type {Files} */
    this.files = new Files(server, store, () => this.playback.reconsider(), trouble => this.health.note(trouble));
    const speaker = new Speaker(() => this.changed());
    this.decoders = new Decoders(identity.decoders, speaker);
    const devices = { files: this.files, decoders: this.decoders, speaker, clock: this.clock };
    const records = { power: new Power(identity.key), plays: this.plays, health: this.health };
    this.playback = new Playback(byId('stage'), devices, records, () => this.changed());
    this.commands = new Commands(server, this.playback, this.run, () => this.changed());
    this.link = new Link(server, () => this.report(), () => this.measure(), this.receive.bind(this), error => this.lose(error));
    this.hasAnswer = false;
    /** Whether the last check-in failed. */
    this.isCutOff = false;
    this.rotation = 0;
    /** @type {?string} */
    this.revision = null;
    this.reportedSize = this.playback.stage.size;
    this.resizeTimer = 0;
  }

  start() {
    this.turnTo(null);
    // One that was switched off is black from its first frame.
    this.playback.animate();
    watchWindow(() => this.resized());
    document.addEventListener('visibilitychange', () => this.changed());
    onTouch(() => this.playback.touched());
    this.playback.taps.listen(event => this.locate(event));
    keepAwake(this.identity.video, this.decoders);
    this.files.restore().then(saved => {
      this.link.send();
      if (!saved || this.hasAnswer) return;
      this.turnTo(saved.program.rotation);
      this.playback.channel.kept = saved.kept;
      this.playback.play(saved.revision, saved.program);
    });
  }

  /** @returns {CheckIn} */
  report() {
    const { link, version, maxLines } = this.identity;
    const faults = [...this.playback.faults, document.hidden ? 'the page is hidden behind another tab or app' : null];
    return {
      protocol: PROTOCOL,
      kind: 'web',
      link,
      opening: !this.hasAnswer,
      capabilities: {
        size: this.reportedSize,
        maxLines,
        appVersion: version,
        renderer: 'browser',
        adapter: navigator.userAgent,
        commands: COMMANDS,
        videoDecoders: this.decoders.count,
      },
      revision: this.revision,
      showing: this.playback.showing,
      running: this.commands.running,
      results: this.commands.results.slice(),
      faults: faults.filter(fault => fault !== null),
      power: { offBy: this.playback.offBy },
    };
  }

  /** @returns {Measures} */
  measure() {
    return { health: this.health.report(this.files), run: this.run.report(), plays: this.plays.report() };
  }

  /**
   * @param {Answer} answer
   * @param {CheckIn & Measures} sent
   * @param {number} roundTripMs
   */
  receive(answer, sent, roundTripMs) {
    const clockMoved = this.clock.learn(answer, roundTripMs);
    const isNews = answer.revision !== this.revision;
    this.hasAnswer = true;
    this.isCutOff = false;
    this.revision = answer.revision;
    this.files.connect(!answer.pairing);
    if (answer.pairing && isNews) {
      this.playback.stop();
      this.files.wipe();
      this.turnTo(null);
      showPairing(answer.pairing, this.identity.link !== null);
    } else if (answer.program) {
      this.turnTo(answer.program.rotation);
      // After a quarter turn, this program was composed for the wrong shape. The next check-in fetches the right one.
      if (this.reportedSize.width !== sent.capabilities.size.width) this.revision = null;
      else this.playback.play(answer.revision, answer.program);
    } else if (clockMoved) {
      this.playback.reconsider();
    }
    if (answer.playsSettled) this.plays.settle(sent.plays);
    this.commands.receive(answer.commands, sent.results);
    this.changed();
  }

  /** @param {RequestError} error */
  lose(error) {
    if (!this.isCutOff) this.clock.save();
    this.isCutOff = true;
    this.health.note({ kind: 'network', message: error.message });
    this.files.connect(false);
    showTrouble(error);
    this.changed();
  }

  changed() {
    const item = this.playback.channel.staged;
    if (item || this.playback.isDark) hideNotices();
    this.commands.hideBannersIfBarred();
    this.health.follow(this.playback.troubles, this.playback.soundTroubles);
    showLastConfirmed(this.isCutOff && item && item.levelKind === 'emergency' ? this.clock.confirmedMs : null);
    this.commands.captureIfDue(this.revision);
    this.link.update(this.files.isComplete);
  }

  /** @param {?number} rotation The server's, which wins over the one in the URL. */
  turnTo(rotation) {
    this.rotation = rotation === null ? this.identity.rotation : rotation;
    this.layOut();
    this.reportedSize = this.playback.stage.size;
  }

  /** Fits the stage to the window, upright and in device pixels. */
  layOut() {
    const ratio = window.devicePixelRatio || 1;
    const { clientWidth, clientHeight } = document.body;
    const sides = [clientWidth, clientHeight].map(side => Math.max(1, Math.round(side * ratio)));
    const [width, height] = this.rotation % 180 ? sides.reverse() : sides;
    const style = this.playback.stage.element.style;
    style.width = `${width}px`;
    style.height = `${height}px`;
    style.fontSize = `${Math.min(width, height) / 33}px`;
    style.transform = `translate(${clientWidth / 2}px, ${clientHeight / 2}px) rotate(${this.rotation}deg) ` +
      `scale(${1 / ratio}) translate(${-width / 2}px, ${-height / 2}px)`;
    this.playback.stage.resize({ width, height });
  }

  /**
   * Undoes what `layOut` does to a point of the stage.
   * @param {MouseEvent} event
   */
  locate({ clientX, clientY }) {
    const [{ clientWidth, clientHeight }, { width, height }] = [document.body, this.playback.stage.size];
    const { x, y } = turnedBack({ x: clientX + 0.5 - clientWidth / 2, y: clientY + 0.5 - clientHeight / 2 }, this.rotation);
    const ratio = window.devicePixelRatio || 1;
    return { x: x * ratio + width / 2, y: y * ratio + height / 2 };
  }

  resized() {
    this.layOut();
    clearTimeout(this.resizeTimer);
    this.resizeTimer = setTimeout(() => {
      this.reportedSize = this.playback.stage.size;
      this.changed();
    }, RESIZE_PAUSE_MS);
  }
}

// By then every file of the script has run, so their order does not matter.
document.addEventListener('DOMContentLoaded', () => {
  const identity = identify();
  new Display(identity).start();
  offerFullScreen();
  allowOfflineReloads(identity.root);
});
