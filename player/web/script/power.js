// Whether a command has switched the screen off. A page cannot reach the panel, so off is black and silent.

class Power {
  /** @param {string} key Names this screen among those that share the browser. */
  constructor(key) {
    this.key = `${key} power`;
    /** @type {?{untilMs: ?number}} With the next opening time, if there is one. */
    this.off = recall(this.key);
  }

  /**
   * @param {?Lineup} lineup
   * @param {number} nowMs
   */
  switchOff(lineup, nowMs) {
    this.off = { untilMs: lineup && lineup.openingAfter(nowMs) };
    remember(this.key, this.off);
  }

  switchOn() {
    this.off = null;
    remember(this.key, null);
  }

  /**
   * Takes the next opening time from a new program, whose hours may differ.
   * @param {Lineup} lineup
   * @param {number} nowMs
   */
  follow(lineup, nowMs) {
    if (this.darkForMs(null, nowMs) > 0) this.switchOff(lineup, nowMs);
  }

  /**
   * How long the screen is sure to stay dark, or 0 if it is lit. An emergency lights it for as long as it lasts.
   * @param {?Lineup} lineup
   * @param {number} nowMs
   */
  darkForMs(lineup, nowMs) {
    const leftMs = this.off && this.off.untilMs !== null ? this.off.untilMs - nowMs : Infinity;
    if (leftMs <= 0) this.switchOn();
    if (!this.off || (lineup && lineup.isEmergency(nowMs))) return 0;
    return Math.min(leftMs, lineup ? lineup.spanEndsMs(nowMs) - nowMs : Infinity);
  }
}
