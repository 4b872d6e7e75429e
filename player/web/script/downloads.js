// Fetches files in order, one after another. All at once, a long document would take every connection, the check-in's too.

/** A file that is needed sooner starts beside those under way, which would lose their progress if they were stopped. */
const MOST_DOWNLOADS = 3;
/** Once a download has taken this long, files of up to this size pass it. */
const [LONG_DOWNLOAD_MS, SMALL_FILE_BYTES] = [1000, 4e6];
/** A server that fails every request is not asked faster than this. */
const FAILURE_PAUSE_MS = 200;

class Downloads {
  /**
   * @param {Server} server
   * @param {(blob: BlobRef, file: Blob) => void} onFile
   * @param {() => void} onFailure
   */
  constructor(server, onFile, onFailure) {
    this.server = server;
    this.onFile = onFile;
    this.onFailure = onFailure;
    /** @type {BlobRef[]} The most urgent first, those under way included. */
    this.queue = [];
    /** @type {Map<string, {abort: () => void, longAt: number}>} */
    this.running = new Map();
    /** @type {Map<string, {cause: string, retryAt: number, backoff: Backoff}>} */
    this.failures = new Map();
    /** Nothing is tried while check-ins fail. */
    this.isConnected = false;
    this.timer = 0;
  }

  /** @param {BlobRef[]} blobs All that are wanted, each once. */
  want(blobs) {
    const hashes = new Set(blobs.map(blob => blob.hash));
    this.queue = blobs;
    Array.from(this.running.keys()).filter(hash => !hashes.has(hash)).forEach(hash => this.abort(hash));
    this.failures.forEach((failure, hash) => (hashes.has(hash) ? (failure.retryAt = 0) : this.failures.delete(hash)));
    this.advance();
  }

  /** Starts the most urgent file, or if that is taking long, a small one. */
  advance() {
    clearTimeout(this.timer);
    if (!this.isConnected) return;
    const now = performance.now();
    const retryAt = (/** @type {BlobRef} */ blob) => (this.failures.get(blob.hash) || { retryAt: 0 }).retryAt;
    const isRunning = (/** @type {BlobRef} */ blob) => this.running.has(blob.hash);
    const longAt = () => Math.max(...Array.from(this.running.values(), download => download.longAt));
    const ready = this.queue.filter(blob => retryAt(blob) <= now);
    if (ready.length > 0 && !isRunning(ready[0])) {
      this.queue.filter(isRunning).slice(MOST_DOWNLOADS - 1).forEach(blob => this.abort(blob.hash));
      this.start(ready[0]);
    } else if (this.running.size < MOST_DOWNLOADS && longAt() <= now) {
      const small = ready.find(blob => !isRunning(blob) && blob.bytes <= SMALL_FILE_BYTES);
      if (small) this.start(small);
    }
    const times = [longAt(), ...Array.from(this.failures.values(), failure => failure.retryAt)].filter(at => at > now);
    if (times.length > 0) this.timer = after(Math.min(...times) - now, () => this.advance());
  }

  /** @param {BlobRef} blob */
  start(blob) {
    const { reply, abort } = this.server.download(blob);
    this.running.set(blob.hash, { abort, longAt: performance.now() + LONG_DOWNLOAD_MS });
    reply.then(
      file => {
        this.running.delete(blob.hash);
        this.failures.delete(blob.hash);
        this.queue = this.queue.filter(other => other.hash !== blob.hash);
        this.advance();
        this.onFile(blob, file);
      },
      (/** @type {Error} */ error) => {
        const { backoff } = this.failures.get(blob.hash) || { backoff: new Backoff() };
        this.running.delete(blob.hash);
        this.failures.set(blob.hash, { cause: error.message, retryAt: performance.now() + backoff.nextMs(), backoff });
        clearTimeout(this.timer);
        this.timer = setTimeout(() => this.advance(), FAILURE_PAUSE_MS);
        this.onFailure();
      }
    );
  }

  /** @param {string} hash */
  abort(hash) {
    const download = this.running.get(hash);
    this.running.delete(hash);
    if (download) download.abort();
  }
}
