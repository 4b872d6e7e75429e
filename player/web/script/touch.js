// Takes taps, and keeps the visit to other content that one begins. `shared/program` has the same arithmetic in Rust.

/** @typedef {Visit & {waitMs: number, endsMs: number, cast: ?string}} Stay A visit, and the cast that it began under. */

/** The `contentId` that returns to the program. */
const BACK = 'back';
const LEVELS_WITHOUT_TAPS = ['emergency', 'suspended', 'closed'];
/** How long the pointer stays after the mouse last moved. */
const POINTER_LINGER_MS = 2000;
/** Within this time of a finger, mouse events are the browser's imitation of it. */
const IMITATION_MS = 1000;

class Taps {
  /** @param {Playback} playback */
  constructor(playback) {
    this.playback = playback;
    /** @type {?Stay} */
    this.stay = null;
    this.mouse = { place: '', movedAt: -Infinity, timer: 0 };
    this.fingerAt = -Infinity;
  }

  /**
   * A tap waits for the click. Changing the picture sooner would lose that, and with it full screen and sound.
   * @param {(event: MouseEvent) => Point} locate Gives the point on the upright stage.
   */
  listen(locate) {
    // Safari sends the clicks of a finger only to elements inside the body.
    this.playback.stage.element.addEventListener('click', event => this.touch(locate(event)));
    ['mousedown', 'wheel'].forEach(type => document.addEventListener(type, () => this.touch(null)));
    ['touchstart', 'touchmove', 'touchend'].forEach(type => document.addEventListener(type, () => {
      this.fingerAt = performance.now();
      this.touch(null);
    }));
    document.addEventListener('mousemove', ({ screenX, screenY }) => {
      const [mouse, place, now] = [this.mouse, `${screenX} ${screenY}`, performance.now()];
      // A browser also tells of a mouse at rest, when the page changes under it.
      if (mouse.place && mouse.place !== place && now > this.fingerAt + IMITATION_MS) mouse.movedAt = now;
      mouse.place = place;
      this.showPointer();
    });
  }

  /**
   * Any touch restarts the wait. One on a point may be a tap.
   * @param {?Point} point
   */
  touch(point) {
    const { lineup, clock } = this.playback.equipment;
    const nowMs = clock.now();
    this.review(nowMs);
    const [before, tap] = [this.stay, point && this.takesTaps ? tapOnStage(this.playback.stage, point) : null];
    if (before) before.endsMs = nowMs + before.waitMs;
    if (lineup && tap) {
      const [contentId, waitMs] = [tap.contentId, tap.returnAfterSeconds * 1000];
      const stay = { contentId, startedMs: Math.floor(nowMs), waitMs, endsMs: nowMs + waitMs, cast: castOf(lineup.spanAt(nowMs)) };
      if (contentId === BACK) this.stay = null;
      else if (visitAt(lineup, stay, nowMs)) this.stay = stay;
    }
    if (before || this.stay) this.playback.reconsider();
  }

  /**
   * Ends a visit that cannot go on, for good, and tells the lineup of one that does.
   * @param {number} nowMs
   */
  review(nowMs) {
    const { equipment, isDark } = this.playback;
    if (this.stay && (isDark || !equipment.lineup || !visitAt(equipment.lineup, this.stay, nowMs))) {
      this.stay = null;
      equipment.news++;
    }
    if (equipment.lineup) equipment.lineup.stay = this.stay;
  }

  get takesTaps() {
    const item = this.playback.channel.staged;
    return item !== null && !LEVELS_WITHOUT_TAPS.includes(item.levelKind);
  }

  /** The pointer shows only while the mouse moves over a picture with taps. */
  showPointer() {
    const leftMs = this.mouse.movedAt + POINTER_LINGER_MS - performance.now();
    const isShown = leftMs > 0 && this.takesTaps && hasTaps(this.playback.stage);
    document.body.classList.toggle('pointing', isShown);
    clearTimeout(this.mouse.timer);
    if (isShown) this.mouse.timer = after(leftMs, () => this.showPointer());
  }
}

/**
 * What `spanAt` would find if a visit were a span of the screen's row. Null if there can be no visit at that time.
 * @param {Lineup} lineup
 * @param {Stay} stay
 * @param {number} nowMs
 */
function visitAt(lineup, stay, nowMs) {
  const [top, found] = [lineup.spanAt(nowMs), spanAt(lineup.program.timeline, lineup.row(`${stay.contentId}#tap`), nowMs)];
  if (!top || !top.level || LEVELS_WITHOUT_TAPS.includes(top.level[0]) || castOf(top) !== stay.cast) return null;
  if (!found || found.loop.items.length === 0 || nowMs >= stay.endsMs) return null;
  /** @type {Span} */
  const span = { startsMs: stay.startedMs, loop: found.span.loop, anchorMs: stay.startedMs, level: ['visit', top.level[1]] };
  return { span, loop: loopOf(lineup.program.timeline, span.loop, span.anchorMs), endsMs: Math.min(found.endsMs, stay.endsMs, lineup.spanEndsMs(nowMs)) };
}

/** @param {?Span} span */
function castOf(span) {
  return span && span.level && span.level[0] === 'cast' ? span.level[1] : null;
}

/**
 * The stage on which a zone's `fullscreen` item hides a picture, if one does.
 * @param {Picture} picture
 */
function coverOf(picture) {
  return picture.zones.map(zone => zone.cover).filter(cover => cover.current).pop();
}

/**
 * @param {Stage} stage
 * @returns {boolean}
 */
function hasTaps({ current }) {
  if (!current) return false;
  const [{ composition: { touch }, zones }, cover] = [current.picture, coverOf(current.picture)];
  if (cover) return hasTaps(cover);
  return Boolean(touch && touch.spots.some(spot => spot.lead.tap)) || zones.some(zone => hasTaps(zone.channel.stage));
}

/**
 * The topmost tap at a point of a stage.
 * @param {Stage} stage
 * @param {Point} onStage
 * @returns {?Tap}
 */
function tapOnStage({ current }, onStage) {
  if (!current) return null;
  const { scale, root, zones, composition: { touch } } = current.picture;
  const [unscaled, cover] = [{ x: onStage.x / scale.x, y: onStage.y / scale.y }, coverOf(current.picture)];
  if (cover) return tapOnStage(cover, unscaled);
  const corner = root.children[0].layer.rect;
  const point = { x: unscaled.x - corner.x, y: unscaled.y - corner.y };
  if (!touch || !sharesOf(touch.area, 0, point)) return null;
  const taps = touch.spots.map(({ rect, rotation, lead }) => {
    const [shares, zone] = [sharesOf(rect, rotation, point), zones.find(each => each.channel.zone === lead.zone)];
    if (!shares || !zone) return shares && lead.tap;
    const { stage } = zone.channel;
    return tapOnStage(stage, { x: shares.x * stage.size.width, y: shares.y * stage.size.height });
  });
  return taps.filter(Boolean).pop() || null;
}

/**
 * Where a point lies in a turned rectangle, from 0 to 1 along each side. Null if it lies outside.
 * @param {Rect} rect
 * @param {number} degrees
 * @param {Point} point
 */
function sharesOf(rect, degrees, point) {
  const { x, y } = turnedBack({ x: point.x - rect.x - rect.w / 2, y: point.y - rect.y - rect.h / 2 }, degrees);
  const shares = { x: x / rect.w + 0.5, y: y / rect.h + 0.5 };
  return [shares.x, shares.y].every(share => share >= 0 && share < 1) ? shares : null;
}

/**
 * Where a point was before a clockwise turn about the origin.
 * @param {Point} point
 * @param {number} degrees
 */
function turnedBack({ x, y }, degrees) {
  const [sin, cos] = [Math.sin((degrees * Math.PI) / 180), Math.cos((degrees * Math.PI) / 180)];
  return { x: x * cos + y * sin, y: y * cos - x * sin };
}
