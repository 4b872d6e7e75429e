// One layer as elements on the page. It moves by opacity and transform alone, which need no layout and no repaint.

class Sprite {
  /**
   * @param {Layer} layer
   * @param {Equipment} equipment
   * @param {Keyframes[]} motions All that will ever move it.
   */
  constructor(layer, equipment, motions) {
    const content = layer.content;
    this.layer = layer;
    this.clock = equipment.clock;
    this.pose = REST;
    this.turn = 0;
    this.isHidden = false;
    /** @type {?{animation: Animation, originMs: number, startMs: number}} */
    this.belt = null;
    this.element = layerElement();
    // A wipe is two windows that slide against each other, round a pane that stays where it is.
    const wipes = motions.some(keyframes => keyframes.frames.some(frame => frame.pose.inset.some(side => side !== 0)));
    this.shutters = wipes ? [layerElement(), layerElement(), layerElement()] : [];
    const pane = this.shutters.reduce((parent, child) => parent.appendChild(child), this.element);
    this.pane = pane;
    if (layer.radius) pane.style.borderRadius = `${layer.radius}px`;
    if (content.solid) pane.style.backgroundColor = cssColor(content.solid);
    this.face = faceOf(layer, equipment);
    if (this.face) pane.appendChild(this.face.element);
    /** @type {Sprite[]} */
    this.children = (content.group || []).map(child => new Sprite(child, equipment, child.motion && child.motion.keyframes ? [child.motion.keyframes] : []));
    this.children.forEach(child => pane.appendChild(child.element));
    this.setRect(layer.rect);
  }

  /**
   * Its own face and those of all the layers in it, from bottom to top.
   * @returns {Face[]}
   */
  faces() {
    return flatten([this.face ? [this.face] : [], ...this.children.map(child => child.faces())]);
  }

  /** Equal for two layers that play the same video or zone at the same size. */
  get playsAs() {
    const { rect, content: { video, zone } } = this.layer;
    return JSON.stringify([video, zone, rect.w, rect.h]);
  }

  /**
   * The layers in it that play a video or a zone.
   * @returns {Sprite[]}
   */
  players() {
    const { video, zone } = this.layer.content;
    return flatten([video || zone ? [this] : [], ...this.children.map(child => child.players())]);
  }

  /**
   * A video that is moved within the page plays on.
   * @param {Sprite} other
   */
  swapFaces(other) {
    [this.face, other.face] = [other.face, this.face];
    [this, other].forEach(({ face, pane }) => face && pane.insertBefore(face.element, pane.firstChild));
  }

  /** @param {Rect} rect */
  setRect(rect) {
    this.layer.rect = rect;
    this.element.style.width = `${rect.w}px`;
    this.element.style.height = `${rect.h}px`;
    this.place(this.pose, false);
  }

  /**
   * @param {Pose} pose
   * @param {boolean} isMoving A moving element gets a texture of its own, which TVs cannot afford for all.
   */
  place(pose, isMoving) {
    this.pose = pose;
    const { x, y, rotation, opacity, hidden } = this.placement();
    const turn = rotation || pose.scale !== 1 ? ` rotate(${rotation}deg) scale(${pose.scale})` : '';
    this.element.style.transform = `translate(${x}px, ${y}px)${turn}`;
    this.element.style.opacity = String(opacity);
    const [left, top, right, bottom] = hidden;
    const shifts = [[left, top], [-left - right, -top - bottom], [right, bottom]];
    this.shutters.forEach((shutter, index) => {
      shutter.style.transform = `translate(${shifts[index][0]}px, ${shifts[index][1]}px)`;
    });
    [this.element, ...this.shutters].forEach(element => element.classList.toggle('moving', isMoving));
  }

  /** Where the layer is now, and the pixels hidden at each side. Whole-pixel steps keep moving text sharp. */
  placement() {
    const { rect, opacity, rotation, motion } = this.layer;
    const { dx, dy } = motion && this.belt ? cycleAt(motion, this.clock.now() - this.belt.originMs).pose : this.pose;
    return {
      x: rect.x + Math.round(dx),
      y: rect.y + Math.round(dy),
      rotation: rotation + this.turn,
      opacity: opacity * this.pose.opacity,
      hidden: this.pose.inset.map((fraction, side) => Math.round(fraction * (side % 2 ? rect.h : rect.w))),
    };
  }

  /**
   * Poses the layer and all in it as they enter. Returns when any of them next changes, as `nextChange` does.
   * @param {number} elapsedMs
   * @returns {number}
   */
  advance(elapsedMs) {
    const keyframes = this.layer.motion && this.layer.motion.keyframes;
    const next = keyframes ? nextChange({ keyframes }, elapsedMs) : Infinity;
    if (keyframes) this.place(poseAt(keyframes, elapsedMs), next !== Infinity);
    return this.children.reduce((soonest, child) => Math.min(soonest, child.advance(elapsedMs)), next);
  }

  /**
   * Has its faces get ready. One that is hidden gets ready for when it appears.
   * @param {Cue} cue
   * @returns {Promise<unknown>[]}
   */
  load(cue) {
    const clock = this.layer.clock;
    if (clock) {
      const { elapsedMs, shiftsInMs } = wallTimeAt(clock, cue.atMs);
      const playedMs = elapsedMs === null ? wallTimeAt(clock, cue.atMs + shiftsInMs).elapsedMs || 0 : elapsedMs;
      cue = Object.assign({}, cue, { playedMs });
    }
    return flatten([this.face ? [this.face.load(cue)] : [], ...this.children.map(child => child.load(cue))]);
  }

  /**
   * Plays its faces, and what scrolls or spins. Returns the milliseconds until that is needed again, or Infinity.
   * @param {Progress} progress
   * @returns {number}
   */
  play(progress) {
    const { clock, motion } = this.layer;
    const waits = [];
    if (clock) {
      const { elapsedMs, shiftsInMs } = wallTimeAt(clock, progress.nowMs);
      if (this.isHidden !== (elapsedMs === null)) this.element.style.visibility = elapsedMs === null ? 'hidden' : '';
      this.isHidden = elapsedMs === null;
      if (elapsedMs === null) return shiftsInMs;
      progress = Object.assign({}, progress, { playedMs: elapsedMs, lastsMs: Infinity, tellsTime: true });
      waits.push(shiftsInMs);
    }
    if (motion && motion.scroll) this.scroll(motion.scroll, Math.round(progress.nowMs - progress.playedMs));
    if (motion && motion.spin) {
      this.turn = cycleAt(motion, progress.playedMs).turn;
      this.place(REST, false);
      waits.push(nextChange(motion, progress.playedMs) - progress.playedMs);
    }
    if (this.face) waits.push(this.face.advance(progress));
    return Math.min(...waits, ...this.children.map(child => child.play(progress)));
  }

  /**
   * Leaves scrolling to the browser's compositor, so that no script runs for a frame.
   * @param {Scroll} scroll
   * @param {number} originMs When it was at its start.
   */
  scroll({ dx, dy, periodMs }, originMs) {
    // Animations count from when the page was opened.
    const startMs = remainder(originMs - this.clock.originMs, periodMs) - periodMs;
    if (this.belt && this.belt.startMs === startMs) return;
    const { rect: { x, y }, rotation } = this.layer;
    const ends = [0, 1].map(share => ({ transform: `translate(${x + dx * share}px, ${y + dy * share}px) rotate(${rotation}deg)` }));
    const easing = `steps(${Math.max(1, Math.round(Math.hypot(dx, dy)))})`;
    const animation = this.belt ? this.belt.animation : this.element.animate(ends, { duration: periodMs, iterations: Infinity, easing });
    if ('startTime' in animation) animation.startTime = startMs;
    this.belt = { animation, originMs, startMs };
  }

  dispose() {
    const animation = this.belt && this.belt.animation;
    if (animation && 'cancel' in animation) animation.cancel();
    if (this.face) this.face.dispose();
    this.children.forEach(child => child.dispose());
  }
}

/**
 * @param {Layer} layer
 * @param {Equipment} equipment
 * @returns {?Face}
 */
function faceOf({ rect, content: { bitmap, flipbook, video, zone, page } }, equipment) {
  if (page) return new Page(page, rect, equipment.wake);
  if (zone) return new Zone(zone, rect, equipment);
  if (video) return new Clip(video, rect, equipment);
  if (flipbook) return new Flipbook(flipbook, equipment.files);
  return bitmap ? new Still(bitmap, equipment.files) : null;
}

function layerElement() {
  const element = document.createElement('div');
  element.className = 'layer';
  return element;
}

/**
 * A `#rrggbb` or `#rrggbbaa` colour in a form that browsers before Chromium 62 understand.
 * @param {string} hex
 */
function cssColor(hex) {
  const [red, green, blue, alpha] = [1, 3, 5, 7].map(at => parseInt(hex.slice(at, at + 2) || 'ff', 16));
  return `rgba(${red}, ${green}, ${blue}, ${alpha / 255})`;
}
