// The last program and its files, in IndexedDB. Every method succeeds: without storage, nothing is ever found.

/** @typedef {{key: string, savedAt: number, revision: string, program: Program, clockOffsetMs: number}} Saved */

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
      };
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => resolve(null);
      // A damaged profile can leave the request unanswered for good.
      setTimeout(resolve, STORAGE_PATIENCE_MS, null);
    });
  }

  load() {
    return /** @type {Promise<?Saved>} */ (this.read('programs', this.key));
  }

  /** @param {string} hash */
  blob(hash) {
    return /** @type {Promise<?Blob>} */ (this.read('blobs', hash));
  }

  /**
   * Replaces this screen's program. It is one transaction, so a stored program never lacks a file.
   * @param {{revision: string, program: Program, clockOffsetMs: number}} state
   * @param {Map<string, Blob>} added The program's files that are not stored yet.
   */
  save(state, added) {
    return this.change((programs, blobs) => {
      programs.put(Object.assign({ key: this.key, savedAt: Date.now() + state.clockOffsetMs }, state));
      added.forEach((blob, hash) => blobs.put(blob, hash));
    });
  }

  wipe() {
    return this.change(programs => programs.delete(this.key));
  }

  /**
   * @param {string} table
   * @param {string} key
   * @returns {Promise<unknown>}
   */
  read(table, key) {
    return this.database.then(database => new Promise(resolve => {
      const request = database && attempt(() => database.transaction(table).objectStore(table).get(key));
      if (!request) return resolve(null);
      request.onsuccess = () => resolve(request.result || null);
      request.onerror = () => resolve(null);
    }));
  }

  /**
   * Makes a change and drops whatever no program needs after it. Resolves to whether that was stored.
   * @param {(programs: IDBObjectStore, blobs: IDBObjectStore) => void} write
   * @returns {Promise<boolean>}
   */
  change(write) {
    /** @param {?IDBDatabase} database */
    const transact = database => new Promise(resolve => {
      if (!database) return resolve(false);
      const transaction = database.transaction(['programs', 'blobs'], 'readwrite');
      transaction.oncomplete = () => resolve(true);
      transaction.onabort = () => resolve(false);
      const [programs, blobs] = [transaction.objectStore('programs'), transaction.objectStore('blobs')];
      write(programs, blobs);
      prune(programs, blobs);
    });
    return this.database.then(transact).catch(() => false);
  }
}

/**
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
    const needed = new Set(flatten(kept.map(saved => blobsOf(saved.program))).map(blob => blob.hash));
    hashes.result.filter(hash => !needed.has(String(hash))).forEach(hash => blobs.delete(hash));
  };
}
