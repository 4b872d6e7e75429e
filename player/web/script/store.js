// The last program, its files and the latest plays, in IndexedDB. Every method succeeds: without storage, nothing is ever found.

/**
 * @typedef {{revision: string, program: Program, kept: ?Item, savedAt: number}} State `kept` is as in `Channel`.
 * @typedef {State & {key: string, hashes: string[]}} Saved
 */

/** Links that were opened once and abandoned must not fill the disk. */
const PROGRAMS_KEPT = 8;
const STORAGE_PATIENCE_MS = 3000;

class Store {
  /** @param {string} key Names this screen among those that share the browser. */
  constructor(key) {
    this.key = key;
    /** @type {Promise<?IDBDatabase>} */
    this.database = new Promise(resolve => {
      const request = attempt(() => indexedDB.open('placard', 1));
      if (!request) return resolve(null);
      request.onupgradeneeded = () => {
        request.result.createObjectStore('programs', { keyPath: 'key' });
        request.result.createObjectStore('blobs');
        request.result.createObjectStore('plays');
      };
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => resolve(null);
      // A damaged profile can leave the request unanswered for good.
      setTimeout(resolve, STORAGE_PATIENCE_MS, null);
    });
  }

  load() {
    return /** @type {Promise<?Saved>} */ (this.read('programs', table => table.get(this.key)));
  }

  /** @param {string} hash */
  blob(hash) {
    return /** @type {Promise<?Blob>} */ (this.read('blobs', table => table.get(hash)));
  }

  hashes() {
    return this.read('blobs', table => table.getAllKeys()).then(hashes => /** @type {string[]} */ (hashes || []));
  }

  /**
   * @param {string} hash
   * @param {Blob} file
   */
  put(hash, file) {
    return this.change((_, blobs) => blobs.put(file, hash));
  }

  /**
   * Replaces this screen's program.
   * @param {State} state
   * @param {string[]} hashes The files to keep for it, stored or still to come.
   */
  save(state, hashes) {
    return this.change((programs, blobs) => {
      programs.put(Object.assign({ key: this.key, hashes }, state));
      prune(programs, blobs);
    });
  }

  plays() {
    return this.read('plays', table => table.get(this.key)).then(tallies => /** @type {Tally[]} */ (tallies || []));
  }

  /** @param {Tally[]} tallies */
  savePlays(tallies) {
    return this.change(plays => plays.put(tallies, this.key), ['plays']);
  }

  wipe() {
    return this.change((programs, blobs) => {
      programs.delete(this.key);
      prune(programs, blobs);
    });
  }

  /**
   * @param {string} table
   * @param {(table: IDBObjectStore) => IDBRequest} ask
   * @returns {Promise<unknown>}
   */
  read(table, ask) {
    return this.database.then(database => new Promise(resolve => {
      const request = database && attempt(() => ask(database.transaction(table).objectStore(table)));
      if (!request) return resolve(null);
      request.onsuccess = () => resolve(request.result || null);
      request.onerror = () => resolve(null);
    }));
  }

  /**
   * Makes a change, and resolves to whether it was stored.
   * @param {(...tables: IDBObjectStore[]) => void} write
   * @returns {Promise<boolean>}
   */
  change(write, tables = ['programs', 'blobs']) {
    /** @param {?IDBDatabase} database */
    const transact = database => new Promise(resolve => {
      if (!database) return resolve(false);
      const transaction = database.transaction(tables, 'readwrite');
      transaction.oncomplete = () => resolve(true);
      transaction.onabort = () => resolve(false);
      write(...tables.map(table => transaction.objectStore(table)));
    });
    return this.database.then(transact).catch(() => false);
  }
}

/**
 * Drops whatever no program needs.
 * @param {IDBObjectStore} programs
 * @param {IDBObjectStore} blobs
 */
function prune(programs, blobs) {
  /** @type {IDBRequest<Saved[]>} */
  const all = programs.getAll();
  const hashes = blobs.getAllKeys();
  hashes.onsuccess = () => {
    const kept = all.result.sort((a, b) => b.savedAt - a.savedAt);
    kept.splice(PROGRAMS_KEPT).forEach(saved => programs.delete(saved.key));
    const needed = new Set(flatten(kept.map(saved => saved.hashes)));
    hashes.result.filter(hash => !needed.has(String(hash))).forEach(hash => blobs.delete(hash));
  };
}
