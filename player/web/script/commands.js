// Runs the server's commands, each once, and sends the captures that nobody asked for.

const COMMANDS = ['screenshot', 'refresh', 'restart', 'clear_cache', 'identify', 'toast', 'screen_on', 'screen_off'];

class Commands {
  /**
   * @param {Server} server
   * @param {Playback} playback
   * @param {Run} run
   * @param {() => void} onResult
   */
  constructor(server, playback, run, onResult) {
    this.server = server;
    this.playback = playback;
    this.run = run;
    this.onResult = onResult;
    this.banners = { identify: new Banner('identify'), toast: new Banner('toast') };
    /** @type {string[]} The commands that the server last listed. It forgets one when it has the result. */
    this.running = [];
    /** @type {CommandResult[]} */
    this.results = [];
    /** @type {string[]} Screenshot commands that wait for the program to be on screen. */
    this.screenshots = [];
    /** @type {?string} */
    this.refreshId = null;
    /** @type {?string} The revision in the last capture; null when the next is due whatever shows. */
    this.captured = null;
    this.routineTimer = 0;
  }

  /**
   * @param {Command[]} commands
   * @param {CommandResult[]} delivered The results in the check-in that these commands answer.
   */
  receive(commands, delivered) {
    // Reloading only now means that the server has the result, and that there is a server to load the page from.
    if (delivered.some(result => result.id === this.refreshId)) this.run.restart();
    this.results = this.results.filter(result => !delivered.includes(result));
    const arrived = commands.filter(command => !this.running.includes(command.id));
    this.running = commands.map(command => command.id);
    for (const command of arrived) {
      if (command.kind === 'screenshot') this.screenshots.push(command.id);
      else this.results.push({ id: command.id, error: this.obey(command) });
    }
    this.screenshots = this.screenshots.filter(id => this.running.includes(id));
  }

  /**
   * Returns why it could not, or null.
   * @param {Command} command
   */
  obey({ id, kind, text, seconds }) {
    if (kind === 'refresh' || kind === 'restart') {
      this.refreshId = id;
    } else if (kind === 'clear_cache') {
      this.playback.clearCache();
    } else if (kind === 'screen_on' || kind === 'screen_off') {
      this.playback.switchTo(kind === 'screen_on');
      this.captured = null;
    } else if (kind === 'identify' || kind === 'toast') {
      if (this.bannerBar) return this.bannerBar;
      this.banners[kind].show(text || '', seconds || NOTICE_SECONDS);
    } else {
      return `a web display cannot ${kind}`;
    }
    return null;
  }

  /** Why nothing may lie over the picture now, if so. */
  get bannerBar() {
    if (this.playback.isEmergency) return 'an emergency is on screen, and nothing may cover it';
    return this.playback.isDark ? 'the screen is switched off' : null;
  }

  hideBannersIfBarred() {
    if (this.bannerBar) [this.banners.identify, this.banners.toast].forEach(banner => banner.hide());
  }

  /**
   * Sends the captures that are due, once the program is on screen or has failed to get there.
   * @param {?string} revision The server's latest.
   */
  captureIfDue(revision) {
    const { showing, fault } = this.playback;
    const hasArrived = fault !== null || (showing !== null && showing.revision === revision);
    if (!hasArrived || !this.playback.isSettled) return;
    const asked = this.screenshots.splice(0);
    const fail = (/** @type {string} */ id, /** @type {?string} */ error) => {
      this.results.push({ id, error });
      this.onResult();
    };
    if (!showing) return asked.forEach(id => fail(id, fault));
    if (asked.length === 0 && this.captured === showing.revision) return;

    this.captured = showing.revision;
    clearTimeout(this.routineTimer);
    this.routineTimer = setTimeout(() => {
      this.captured = null;
      this.onResult();
    }, ROUTINE_CAPTURE_MS);
    if (asked.length === 0) {
      const small = capture(this.playback, ROUTINE_CAPTURE_SIDE, 'image/jpeg');
      // The next routine capture makes up for one that is lost.
      small.then(taken => this.server.upload(taken, showing, null)).catch(() => null);
      return;
    }
    const full = capture(this.playback, Infinity, 'image/png');
    for (const id of asked) {
      full.then(taken => this.server.upload(taken, showing, id)).catch((/** @type {Error} */ error) => fail(id, error.message));
    }
  }
}
