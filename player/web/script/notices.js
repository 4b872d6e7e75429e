// What the page says itself: the pairing code, that it is getting ready, how old its word of an emergency is, and
// what a command has it say.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Pairing} pairing
 * @param {boolean} hasLink Whether a link was offered in vain.
 */
function showPairing(pairing, hasLink) {
  const code = byId('code');
  code.textContent = '';
  for (const character of pairing.code) {
    code.appendChild(document.createElement('span')).textContent = character;
  }
  byId('address').textContent = pairing.url.replace(/^http:\/\//, '');
  byId('taken').hidden = !hasLink;
  byId('pairing').hidden = false;
  byId('connecting').hidden = true;
}

/**
 * Tells the installer why nothing shows yet. Once there has been a picture or a code, this notice is gone for good.
 * @param {RequestError} error
 */
function showTrouble(error) {
  byId('trouble').textContent = error.status === 429
    ? 'There have been too many tries from this network. Check the link; this screen will try again by itself.'
    : 'Waiting for the server. This screen will start by itself.';
}

/** @param {?number} confirmedMs When the server last said that the emergency holds. Null takes the notice away. */
function showLastConfirmed(confirmedMs) {
  const notice = byId('unconfirmed');
  notice.hidden = confirmedMs === null;
  if (confirmedMs === null) return;
  // The zone is named, because a TV's own is often not the one on the wall.
  const time = new Date(confirmedMs).toLocaleString(undefined, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit', timeZoneName: 'short' });
  notice.textContent = `No connection. Last confirmed ${time}`;
}

function hideNotices() {
  byId('pairing').hidden = true;
  byId('connecting').hidden = true;
}

/** A text that lies over the picture for a while. */
class Banner {
  /** @param {string} id */
  constructor(id) {
    this.element = byId(id);
    this.timer = 0;
  }

  /**
   * @param {string} text
   * @param {number} seconds
   */
  show(text, seconds) {
    this.hide();
    this.element.textContent = text;
    this.element.hidden = false;
    this.timer = after(seconds * 1000, () => this.hide());
  }

  hide() {
    clearTimeout(this.timer);
    this.element.hidden = true;
  }
}
