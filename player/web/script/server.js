// Requests to the server, and the pauses between failed tries.

/** A file may take hours on a slow line, but not this long without a byte. */
const TRANSFER_PATIENCE_MS = 30000;
const UNREACHABLE = 'the server cannot be reached';

/** A request that failed. `status` is 0 when no answer came. */
class RequestError extends Error {
  /** @param {XMLHttpRequest} request */
  constructor(request) {
    super(request.status ? `the server answered ${request.status}` : UNREACHABLE);
    this.status = request.status;
    this.retryAfterMs = (Number(request.getResponseHeader('Retry-After')) || 0) * 1000;
  }
}

class Server {
  /** @param {Identity} identity */
  constructor(identity) {
    this.identity = identity;
  }

  /**
   * Gets `path`, or posts `body` to it. This is no `fetch`, which old browsers can neither abort nor time out.
   * @param {string} path
   * @param {?Blob} body
   * @param {'json' | 'blob'} type
   * @param {number} patienceMs It fails when nothing has been sent or received for this long.
   * @returns {{reply: Promise<unknown>, abort: () => void}} The reply of an aborted request never settles.
   */
  request(path, body, type, patienceMs) {
    const request = new XMLHttpRequest();
    let timer = 0;
    const reply = new Promise((resolve, reject) => {
      const fail = () => reject(new RequestError(request));
      request.onload = () => (request.status >= 200 && request.status < 300 ? resolve(request.response) : fail());
      request.onerror = fail;
      const watch = () => {
        clearTimeout(timer);
        timer = setTimeout(() => {
          request.abort();
          fail();
        }, patienceMs);
      };
      request.onloadstart = request.onprogress = request.upload.onprogress = watch;
      request.onloadend = () => clearTimeout(timer);
    });
    request.open(body ? 'POST' : 'GET', this.identity.root + path);
    request.setRequestHeader('Authorization', `Bearer ${this.identity.secret}`);
    request.responseType = type;
    request.send(body);
    return { reply, abort: () => request.abort() };
  }

  /** @param {BlobRef} blob */
  download(blob) {
    const { reply, abort } = this.request(`${BLOBS_PATH}/${blob.hash}`, null, 'blob', TRANSFER_PATIENCE_MS);
    const whole = reply.then(file => {
      if (file instanceof Blob && file.size === blob.bytes) return file;
      throw new Error('a download arrived with the wrong length');
    });
    return { reply: whole, abort };
  }

  /**
   * An address at which a video or sound can be fetched with no header.
   * @param {BlobRef} blob
   * @param {'video.mp4' | 'sound'} name
   */
  streamUrl(blob, name) {
    const path = `${STREAMS_PATH}/${blob.hash}`;
    return this.request(path, null, 'json', TRANSFER_PATIENCE_MS).reply.then(reply => {
      const { display, pass } = /** @type {{display: string, pass: string}} */ (reply);
      return `${this.identity.root}${path}/${display}/${pass}/${name}`;
    });
  }

  /**
   * @param {Capture} capture
   * @param {Showing} showing
   * @param {?string} commandId
   */
  upload({ image, videoHidden, pageHidden, atMs }, showing, commandId) {
    const query = new URLSearchParams();
    query.set('revision', showing.revision);
    query.set('contentId', showing.contentId);
    query.set('version', String(showing.version));
    query.set('atMs', String(atMs));
    if (showing.visit) {
      query.set('visitId', showing.visit.contentId);
      query.set('visitStartedMs', String(showing.visit.startedMs));
    }
    if (videoHidden) query.set('videoHidden', 'true');
    if (pageHidden) query.set('pageHidden', 'true');
    if (commandId) query.set('commandId', commandId);
    return this.request(`${CAPTURES_PATH}?${query}`, image, 'json', TRANSFER_PATIENCE_MS).reply;
  }
}

/** Pauses that grow with each failure, and differ between screens so that a fleet does not return all at once. */
class Backoff {
  constructor() {
    this.failures = 0;
  }

  nextMs() {
    return Math.min(500 * 2 ** this.failures++, 10000) * (0.5 + Math.random() / 2);
  }

  reset() {
    this.failures = 0;
  }
}
