// A program's files: which are at hand, in storage or else in memory, and which are still to be fetched.

class Files {
  /**
   * @param {Server} server
   * @param {Store} store
   * @param {() => void} onChange Called when a file has arrived, has failed to, or has been lost.
   * @param {(trouble: Trouble) => void} onTrouble
   */
  constructor(server, store, onChange, onTrouble) {
    this.server = server;
    this.store = store;
    this.onChange = onChange;
    this.onTrouble = onTrouble;
    this.downloads = new Downloads(server, (blob, file) => this.add(blob, file), onChange);
    /** @type {Map<string, ?Blob>} By hash: the file, or null for one that is in storage. */
    this.atHand = new Map();
    /** @type {BlobRef[]} The program's, the most urgent first. */
    this.needed = [];
    /** Resolves to whether the program is stored. Without it, its files would be of no use there. */
    this.saved = Promise.resolve(false);
  }

  /** Finds what is in storage, and gives the program that it belongs to. */
  restore() {
    return Promise.all([this.store.load(), this.store.hashes()]).then(([saved, hashes]) => {
      hashes.forEach(hash => this.atHand.set(hash, null));
      return saved;
    });
  }

  get isComplete() {
    return this.downloads.queue.length === 0;
  }

  /** Null once all files are at hand. */
  get progress() {
    const bytes = (/** @type {BlobRef[]} */ blobs) => blobs.reduce((sum, blob) => sum + blob.bytes, 0);
    const [left, totalBytes] = [this.downloads.queue, bytes(this.needed)];
    return this.isComplete ? null : { filesLeft: left.length, doneBytes: totalBytes - bytes(left), totalBytes };
  }

  get fault() {
    const [failure] = Array.from(this.downloads.failures.values());
    return failure ? `some of the program's files cannot be fetched: ${failure.cause}` : null;
  }

  /** @param {BlobRef} blob */
  has(blob) {
    return this.atHand.has(blob.hash);
  }

  /**
   * Why some of these are not on their way, if so.
   * @param {BlobRef[]} blobs
   */
  troubleWith(blobs) {
    const lacking = blobs.filter(blob => !this.has(blob));
    const failure = lacking.map(blob => this.downloads.failures.get(blob.hash)).find(Boolean);
    if (failure) return failure.cause;
    return lacking.length > 0 && !this.downloads.isConnected ? UNREACHABLE : null;
  }

  /**
   * A file that is at hand.
   * @param {BlobRef} blob
   * @returns {Promise<Blob>}
   */
  get(blob) {
    if (!this.has(blob)) return Promise.reject(new Error('a file has not been fetched yet'));
    return Promise.resolve(this.atHand.get(blob.hash) || this.store.blob(blob.hash)).then(file => {
      if (file && file.size === blob.bytes) return file;
      this.distrust(blob);
      throw new Error('a stored file is damaged or gone');
    });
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
   * Fetches a file again.
   * @param {BlobRef} blob
   */
  distrust(blob) {
    if (!this.atHand.delete(blob.hash)) return;
    this.onTrouble({ kind: 'damaged_file', message: 'a stored file was damaged or gone, and is fetched again' });
    this.fetch(this.needed);
  }

  /** @param {boolean} isConnected */
  connect(isConnected) {
    if (this.downloads.isConnected === isConnected) return;
    this.downloads.isConnected = isConnected;
    this.downloads.advance();
    this.onChange();
  }

  /**
   * Stores a program at once, drops the files that it does not name, and fetches those that are lacking.
   * @param {State} state
   * @param {BlobRef[]} needed
   * @param {BlobRef[]} spares Others to hold on to.
   */
  keep(state, needed, spares) {
    const hashes = new Set(needed.concat(spares).map(blob => blob.hash));
    Array.from(this.atHand.keys()).filter(hash => !hashes.has(hash)).forEach(hash => this.atHand.delete(hash));
    const save = () => this.store.save(state, Array.from(hashes));
    // Storage that is too small for both programs may hold the new one, and must not bring the old one back.
    const saveAlone = () => this.saved === saved && this.store.wipe().then(() => {
      if (this.saved !== saved) return false;
      Array.from(this.atHand.keys()).filter(hash => !this.atHand.get(hash)).forEach(hash => this.atHand.delete(hash));
      this.fetch(this.needed);
      return save();
    });
    /** @type {Promise<boolean>} */
    const saved = save().then(isStored => isStored || saveAlone());
    this.saved = saved;
    this.atHand.forEach((file, hash) => file && this.shelve(hash, file));
    this.fetch(needed);
  }

  /** @param {BlobRef[]} needed The most urgent first. */
  fetch(needed) {
    // A map keeps each key where it first came.
    const once = new Map(needed.map(blob => [blob.hash, blob]));
    this.needed = Array.from(once.values());
    this.downloads.want(this.needed.filter(blob => !this.has(blob)));
  }

  /**
   * @param {BlobRef} blob
   * @param {Blob} file
   */
  add(blob, file) {
    this.atHand.set(blob.hash, file);
    this.shelve(blob.hash, file);
    this.onChange();
  }

  /**
   * Moves a file from memory to storage, if there is room.
   * @param {string} hash
   * @param {Blob} file
   */
  shelve(hash, file) {
    const isCurrent = () => this.atHand.get(hash) === file;
    /** @type {(isSaved: boolean) => Promise<?boolean>} Null if it was not tried. */
    const put = isSaved => (isSaved && isCurrent() ? this.store.put(hash, file) : Promise.resolve(null));
    this.saved.then(put).then(isStored => {
      if (isStored === false) this.onTrouble({ kind: 'disk_full', message: "a file does not fit in the browser's storage, and is kept only until the page is closed" });
      if (isStored && isCurrent()) this.atHand.set(hash, null);
    });
  }

  wipe() {
    this.saved = Promise.resolve(false);
    this.atHand.clear();
    this.fetch([]);
    this.store.wipe();
  }
}
