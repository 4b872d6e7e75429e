// The check-in loop: one request is always with the server, or about to be tried again.

/** A screen whose items are short replaces each check-in before it is answered. After this long it asks for an answer. */
const UNANSWERED_MS = 60000;

class Link {
  /**
   * @param {Server} server
   * @param {() => CheckIn} report
   * @param {() => Measures} measure
   * @param {(answer: Answer, sent: CheckIn & Measures, roundTripMs: number) => void} onAnswer
   * @param {(error: RequestError) => void} onFailure
   */
  constructor(server, report, measure, onAnswer, onFailure) {
    this.server = server;
    this.report = report;
    this.measure = measure;
    this.onAnswer = onAnswer;
    this.onFailure = onFailure;
    this.backoff = new Backoff();
    /** @type {?{body: string, prompt: boolean, wasFetching: boolean, abort: () => void}} */
    this.held = null;
    this.retryTimer = 0;
    this.answeredAt = performance.now();
    window.addEventListener('online', () => this.send());
  }

  /**
   * Replaces the held check-in if the screen now has something else to report.
   * @param {boolean} hasAllFiles One that said otherwise is out of date.
   */
  update(hasAllFiles) {
    const held = this.held;
    if (held && !held.prompt && (held.body !== JSON.stringify(this.report()) || (held.wasFetching && hasAllFiles))) this.send();
  }

  send() {
    clearTimeout(this.retryTimer);
    if (this.held) this.held.abort();
    const state = this.report();
    const body = JSON.stringify(state);
    const report = Object.assign(state, this.measure());
    const sentAt = performance.now();
    const prompt = sentAt - this.answeredAt > UNANSWERED_MS;
    const message = new Blob([JSON.stringify(Object.assign({ prompt }, report))], { type: 'application/json' });
    const request = this.server.request(CHECK_IN_PATH, message, 'json', HOLD_MS + 10000);
    this.held = { body, prompt, wasFetching: report.health.download !== null, abort: request.abort };
    request.reply
      .then(reply => {
        this.held = null;
        const answer = /** @type {?Answer} */ (reply);
        // A hotel's sign-in page answers 200 too.
        if (!answer || typeof answer.revision !== 'string') throw new Error('something other than the server answered');
        this.answeredAt = performance.now();
        this.onAnswer(answer, report, performance.now() - sentAt);
        this.backoff.reset();
        this.send();
      })
      .catch((/** @type {RequestError} */ error) => {
        this.held = null;
        this.retryTimer = setTimeout(() => this.send(), Math.max(this.backoff.nextMs(), Math.min(error.retryAfterMs || 0, 60000)));
        this.onFailure(error);
      });
  }
}
