// A program's files, from memory, from storage or from the server, whichever has them first.

class Files {
  /**
   * @param {Server} server
   * @param {Store} store
   */
  constructor(server, store) {
    this.server = server;
    this.store = store;
    /** @type {Map<string, Promise<Blob>>} */
    this.known = new Map();
    /** @type {Set<string>} Files whose stored copy may be damaged. */
    this.suspect = new Set();
    /** @type {?Program} */
    this.program = null;
  }

  /** @param {BlobRef} blob */
  get(blob) {
    let file = this.known.get(blob.hash);
    if (!file) {
      const stored = this.suspect.has(blob.hash) ? Promise.resolve(null) : this.store.blob(blob.hash);
      file = stored.then(copy => (copy && copy.size === blob.bytes ? copy : this.server.download(blob)));
      file.catch(() => this.known.delete(blob.hash));
      this.known.set(blob.hash, file);
    }
    return file;
  }

  /**
   * @param {BlobRef} blob
   * @param {'video.mp4' | 'sound'} name Not every player tells a video's type from its bytes.
   * @returns {Promise<Recording>}
   */
  recording(blob, name) {
    const typed = (/** @type {Blob} */ file) => file.slice(0, file.size, name === 'sound' ? '' : 'video/mp4');
    return this.get(blob).then(file => ({ file: typed(file), streamUrl: () => this.server.streamUrl(blob, name) }));
  }

  /**
   * Makes the next `get` ask the server.
   * @param {BlobRef} blob
   */
  distrust(blob) {
    this.known.delete(blob.hash);
    this.suspect.add(blob.hash);
  }

  /**
   * Fetches all of a program's files and stores them with it, unless a later program overtakes it.
   * @param {string} revision
   * @param {Program} program
   * @param {Clock} clock
   */
  keep(revision, program, clock) {
    if (this.program === program) return;
    this.program = program;
    const blobs = blobsOf(program);
    const needed = new Set(blobs.map(blob => blob.hash));
    Array.from(this.known.keys()).filter(hash => !needed.has(hash)).forEach(hash => this.known.delete(hash));

    /** @type {Map<string, Blob>[]} */
    const [all, added] = [new Map(), new Map()];
    const collect = (/** @type {BlobRef} */ blob) => this.get(blob).then(file => this.store.blob(blob.hash).then(copy => {
      all.set(blob.hash, file);
      if (!copy || copy.size !== file.size || this.suspect.has(blob.hash)) added.set(blob.hash, file);
    }));
    const isWanted = () => this.program === program;
    const save = (/** @type {Map<string, Blob>} */ files) => isWanted() && this.store.save({ revision, program, clockOffsetMs: clock.offsetMs }, files);
    inTurn(blobs, blob => (isWanted() ? collect(blob) : null)).then(
      () => {
        if (isWanted()) this.suspect.clear();
        // Storage that is too small for both programs may hold the new one, and must not bring the old one back.
        const saveAlone = () => isWanted() && this.store.wipe().then(() => save(all));
        Promise.resolve(save(added)).then(isStored => isStored || saveAlone()).then(isStored => {
          // From now on the stored copies serve, and the downloads need not stay in memory.
          if (isStored) added.forEach((_, hash) => this.known.delete(hash));
        });
      },
      () => {
        if (isWanted()) this.program = null;
      }
    );
  }

  wipe() {
    this.program = null;
    this.known.clear();
    this.store.wipe();
  }
}

/**
 * Fetches files one after another. All at once, a long document would take every connection, the check-in's too.
 * @param {BlobRef[]} blobs
 * @param {(blob: BlobRef) => unknown} fetchOne
 */
function inTurn(blobs, fetchOne) {
  return blobs.reduce((before, blob) => before.then(() => fetchOne(blob)), /** @type {Promise<unknown>} */ (Promise.resolve()));
}
