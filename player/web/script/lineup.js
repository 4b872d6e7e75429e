// Reads a program: what is due at a time, what may stand in for it, and in which order its files are needed.

/**
 * @typedef {object} Material A content, with what it takes to show it.
 * @property {string} contentId
 * @property {number} version
 * @property {Composition} composition
 * @property {string} key Equal keys mean equal pictures.
 * @property {BlobRef[]} blobs
 * @property {string[]} zones
 *
 * @typedef {object} Setting The place of one showing in a timeline. An end that never comes is Infinity.
 * @property {string} revision
 * @property {string} levelKind
 * @property {string} levelId
 * @property {Visit} [visit]
 * @property {boolean} hasFallback
 * @property {boolean} fullscreen
 * @property {boolean} isAlone Whether it is its loop's only item.
 * @property {Loop} loop
 * @property {number} startedMs
 * @property {number} endsMs
 * @property {number} spanEndsMs
 *
 * @typedef {Material & Setting} Item
 */

/** How far back in a loop a stand-in is looked for. */
const MOST_STAND_INS = 32;
/** From the top down. */
const LEVEL_KINDS = ['emergency', 'suspended', 'visit', 'cast', 'closed', 'campaign', 'schedule', 'default', 'none'];

class Lineup {
  /**
   * @param {string} revision
   * @param {Program} program
   */
  constructor(revision, program) {
    this.revision = revision;
    this.program = program;
    /** @type {Map<string, Material>} */
    this.materials = new Map();
    /** @type {?Stay} What a tap has laid over the screen's row. */
    this.stay = null;
  }

  /**
   * @param {?string} zone Null is the whole screen.
   * @returns {Span[]}
   */
  row(zone) {
    const { spans, zones } = this.program.timeline;
    return zone === null ? spans : zones[zone] || [];
  }

  /** @param {string} contentId */
  material(contentId) {
    let material = this.materials.get(contentId);
    if (!material) {
      const { version, source: { composed: composition } } = this.program.contents[contentId];
      // A clock that the server has composed again is still the same picture.
      const key = JSON.stringify([contentId, version, Object.assign({}, composition, { validity: null })]);
      material = { contentId, version, composition, key, blobs: blobsOfLayers(composition.layers), zones: zonesOfLayers(composition.layers) };
      this.materials.set(contentId, material);
    }
    return material;
  }

  /**
   * The item that is due, then those that can fill its slot: the ones before it, and an emergency's text. With them,
   * when the slot ends. Null for a zone that this program lacks.
   * @param {?string} zone
   * @param {number} nowMs
   * @returns {?{items: Item[], endsMs: number}}
   */
  slotAt(zone, nowMs) {
    const timeline = this.program.timeline;
    const stay = zone === null ? this.stay : null;
    const visited = stay && visitAt(this, stay, nowMs);
    const found = visited || spanAt(timeline, this.row(zone), nowMs);
    if (!found) return null;
    const visit = stay && visited ? { contentId: stay.contentId, startedMs: stay.startedMs } : undefined;
    const { span, loop, endsMs: spanEndsMs } = found;
    const [levelKind, levelId] = span.level || ['none', ''];
    const text = span.fallback === undefined ? null : loopOf(timeline, span.fallback, span.anchorMs);
    const due = loopPosition(loop, nowMs);
    const endsMs = Math.min(spanEndsMs, due && due.endsMs !== null ? due.endsMs : Infinity);

    const backwards = (/** @type {Loop} */ order) => {
      const [items, position] = [order.items, loopPosition(order, nowMs)];
      if (!position) return [];
      const shared = { revision: this.revision, levelKind, levelId, visit, endsMs, spanEndsMs, loop: order, isAlone: position.endsMs === null };
      const hasFallback = text !== null && text.items !== items;
      let startedMs = position.startedMs;
      return items.slice(0, 1 + MOST_STAND_INS).map((_, back) => {
        const { contentId, durationMs, fullscreen } = items[(position.index - back + items.length) % items.length];
        if (back > 0) startedMs -= durationMs;
        return Object.assign({ startedMs, hasFallback, fullscreen: fullscreen === true }, shared, this.material(contentId));
      });
    };
    return { items: backwards(loop).concat(text ? backwards(text) : []), endsMs };
  }

  /**
   * Whether an item that has been on may stay while nothing of what is due is at hand. What has been replaced may,
   * and what has ended or been removed may not.
   * @param {Item} item
   * @param {Item} due
   * @param {number} nowMs
   */
  mayLinger(item, due, nowMs) {
    const lowerBy = LEVEL_KINDS.indexOf(item.levelKind) - LEVEL_KINDS.indexOf(due.levelKind);
    if (lowerBy !== 0) return lowerBy > 0;
    const holds = (/** @type {Loop} */ loop, /** @type {Item} */ { contentId }) => loop.items.some(other => other.contentId === contentId);
    // Its own loop goes on without it.
    if (holds(item.loop, due) && !holds(due.loop, item)) return false;
    // One takeover or campaign that follows another either covers it, which leaves it in the program, or outlasts it.
    const isOneOfMany = ['emergency', 'cast', 'campaign'].includes(item.levelKind) && item.levelId !== due.levelId;
    return nowMs < item.spanEndsMs && (!isOneOfMany || item.contentId in this.program.contents);
  }

  /**
   * All of the program's files, some more than once: for what is due, for emergencies, and then as they will be needed.
   * @param {number} nowMs
   */
  blobsByNeed(nowMs) {
    const { timeline, reserves, contents } = this.program;
    const met = new Set();
    /** @type {(thing: unknown) => boolean} */
    const isNew = thing => !met.has(thing) && Boolean(met.add(thing));
    /** @type {(contentId: string) => BlobRef[]} */
    const whole = contentId => {
      if (!isNew(contentId)) return [];
      const { blobs, zones } = this.material(contentId);
      return blobs.concat(flatten(zones.map(ahead)));
    };
    /** @type {(zone: ?string) => BlobRef[]} */
    const ahead = zone => {
      const row = this.row(zone);
      const found = spanAt(timeline, row, nowMs);
      return flatten((found ? row.slice(row.indexOf(found.span)) : []).filter(span => isNew(span.loop)).map(span => {
        const loop = loopOf(timeline, span.loop, span.anchorMs);
        const { index } = loopPosition(loop, Math.max(nowMs, span.startsMs)) || { index: 0 };
        const items = loop.items.slice(index).concat(loop.items.slice(0, index));
        const [first, ...rest] = items.map(item => whole(item.contentId));
        return flatten([first || [], loop.sound ? [loop.sound] : [], ...rest]);
      }));
    };
    /** @type {(zone: ?string) => BlobRef[]} */
    const due = zone => {
      const { items } = this.slotAt(zone, nowMs) || { items: [] };
      // An emergency's text is small, and can show while its content is on the way.
      const texts = items.length > 0 && items[0].hasFallback ? items.filter(item => !item.hasFallback) : [];
      return flatten(texts.concat(items.slice(0, 1)).map(item => item.blobs.concat(flatten(item.zones.map(due)))));
    };
    const urgent = this.isEmergency(nowMs) ? ahead(null) : [];
    const sounds = flatten(timeline.loops.map(loop => (loop.sound ? [loop.sound] : [])));
    return flatten([due(null), urgent, flatten((reserves || []).map(whole)), ahead(null), flatten(Object.keys(contents).map(whole)), sounds]);
  }

  /** @param {number} nowMs */
  spanAt(nowMs) {
    const found = spanAt(this.program.timeline, this.row(null), nowMs);
    return found && found.span;
  }

  /** @param {number} nowMs */
  spanEndsMs(nowMs) {
    const found = spanAt(this.program.timeline, this.row(null), nowMs);
    return found ? found.endsMs : Infinity;
  }

  /**
   * When its location next opens, if it has opening hours.
   * @param {number} nowMs
   */
  openingAfter(nowMs) {
    return (this.program.timeline.openingsMs || []).find(atMs => atMs > nowMs) || null;
  }

  /** @param {number} nowMs */
  isEmergency(nowMs) {
    const span = this.spanAt(nowMs);
    return Boolean(span && span.level && span.level[0] === 'emergency');
  }
}
