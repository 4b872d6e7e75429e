// Shares out the device's video decoders. Many TVs have one, and take it from a playing video to give it to the next.

/** @typedef {{open: () => void, close: () => void}} Claimant `open` may be called again while it is open. */

/** The most that are looked for: two videos at once, and the two that follow them. */
const MOST_DECODERS = 4;
const TRIAL_PATIENCE_MS = 4000;
const TRIAL_POLL_MS = 25;

class Decoders {
  /**
   * @param {?number} stated The number that the address gives, which is believed.
   * @param {Speaker} speaker
   */
  constructor(stated, speaker) {
    this.speaker = speaker;
    this.count = stated || 1;
    this.isKnown = stated !== null;
    /** @type {?Promise<void>} */
    this.trial = null;
    /** @type {Claimant[]} Those that want one, the most urgent first. */
    this.claimants = [];
    /** @type {Claimant[]} Those that take one only if it is left over. */
    this.idlers = [];
    /** @type {Claimant[]} */
    this.holders = [];
    /** Whether a page has ever got pixels out of a video here. TVs keep them on a plane of their own. */
    this.areReadable = false;
  }

  /** @param {Claimant[]} claimants */
  share(claimants) {
    const before = this.holders;
    this.claimants = claimants;
    this.holders = this.trial ? [] : claimants.concat(this.idlers).slice(0, this.count);
    before.filter(holder => !this.holders.includes(holder)).forEach(holder => holder.close());
    this.holders.forEach(holder => holder.open());
  }

  /** @param {Claimant} idler */
  addIdler(idler) {
    this.idlers.push(idler);
    this.share(this.claimants);
  }

  /**
   * Finds out how many there are, by playing more and more copies of a file behind the stage. It takes a real file,
   * because a device may decode small ones in software, and a moment when no video shows, because one might freeze.
   * @param {Recording} recording
   */
  explore(recording) {
    if (this.isKnown || this.trial || this.claimants.length > 0) return this.trial;
    /** @type {Track<HTMLVideoElement>[]} */
    const tracks = [];
    /** @returns {Promise<number>} */
    const tryAnother = () => {
      const track = new Track(byId('backstage').appendChild(videoElement()), recording, true, this.speaker);
      tracks.push(track);
      this.speaker.play(track.element, false);
      // The others lose their decoder only once the newcomer has it, so they have to move again after that.
      return allStart([track]).then(has => has && allStart(tracks)).then(have => {
        if (!have) return tracks.length - 1;
        return tracks.length < MOST_DECODERS ? tryAnother() : tracks.length;
      });
    };
    this.trial = Promise.resolve().then(tryAnother).then(count => {
      tracks.forEach(track => track.close());
      this.count = Math.max(1, count);
      // A file that does not play at all says nothing about the device.
      this.isKnown = count > 0;
      this.trial = null;
      this.share(this.claimants);
    });
    this.share(this.claimants);
    return this.trial;
  }
}

/**
 * Whether all of these tracks move on from where they are now.
 * @param {Track<HTMLVideoElement>[]} tracks
 * @returns {Promise<boolean>}
 */
function allStart(tracks) {
  const deadline = performance.now() + TRIAL_PATIENCE_MS;
  tracks.forEach(track => (track.stoodAt = track.element.currentTime));
  return new Promise(resolve => {
    const look = () => {
      if (tracks.some(track => track.hasFailed || (track.element.paused && !track.element.error))) resolve(false);
      else if (tracks.every(track => track.hasStarted)) resolve(true);
      else if (performance.now() > deadline) resolve(false);
      else setTimeout(look, TRIAL_POLL_MS);
    };
    look();
  });
}
