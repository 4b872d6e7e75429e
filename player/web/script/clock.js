// The server's time, carried on by a counter that a change of the device's clock cannot move, and kept across reloads.

const CLOCK_SAVE_MS = 60000;

class Clock {
  /** @param {string} key Names this screen among those that share the browser. */
  constructor(key) {
    this.key = `${key} clock`;
    /** @type {?{offsetMs: number, savedMs: number, confirmedMs: ?number}} */
    const saved = recall(this.key);
    // A device with no battery may start months behind, and must not go back to what has ended.
    this.originMs = (saved ? Math.max(Date.now() + saved.offsetMs, saved.savedMs) : Date.now()) - performance.now();
    /** When the server last answered. */
    this.confirmedMs = saved && saved.confirmedMs;
    setInterval(() => this.save(), CLOCK_SAVE_MS);
    window.addEventListener('pagehide', () => this.save());
  }

  now() {
    return this.originMs + performance.now();
  }

  /**
   * Takes the time from an answer, if that proves this clock wrong. Returns whether it did.
   * @param {Answer} answer
   * @param {number} roundTripMs
   */
  learn(answer, roundTripMs) {
    const travelMs = Math.max(0, roundTripMs - answer.heldMs);
    const errorMs = answer.serverTimeMs + travelMs / 2 - this.now();
    const isWrong = Math.abs(errorMs) > travelMs / 2 + 1;
    if (isWrong) this.originMs += errorMs;
    this.confirmedMs = answer.serverTimeMs;
    if (isWrong || answer.program) this.save();
    return isWrong;
  }

  save() {
    const state = { offsetMs: this.now() - Date.now(), savedMs: this.now(), confirmedMs: this.confirmedMs };
    if (this.confirmedMs !== null) remember(this.key, state);
  }
}
