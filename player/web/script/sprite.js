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
    this.pose = REST;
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
    this.children = (content.group || []).map(child => new Sprite(child, equipment, child.motion ? [child.motion.keyframes] : []));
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
    const { x, y, opacity, hidden } = this.placement();
    const turn = this.layer.rotation || pose.scale !== 1 ? ` rotate(${this.layer.rotation}deg) scale(${pose.scale})` : '';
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
    const { rect, opacity } = this.layer;
    return {
      x: rect.x + Math.round(this.pose.dx),
      y: rect.y + Math.round(this.pose.dy),
      opacity: opacity * this.pose.opacity,
      hidden: this.pose.inset.map((fraction, side) => Math.round(fraction * (side % 2 ? rect.h : rect.w))),
    };
  }

  /**
   * Poses the layer and all in it. Returns when any of them next changes, as `nextChange` does.
   * @param {number} elapsedMs
   * @returns {number}
   */
  advance(elapsedMs) {
    const motion = this.layer.motion;
    const next = motion ? nextChange(motion, elapsedMs) : Infinity;
    if (motion) this.place(poseAt(motion.keyframes, elapsedMs), next !== Infinity);
    return this.children.reduce((soonest, child) => Math.min(soonest, child.advance(elapsedMs)), next);
  }
}

/**
 * @param {Layer} layer
 * @param {Equipment} equipment
 * @returns {?Face}
 */
function faceOf({ rect, content: { bitmap, flipbook, video, zone, page } }, equipment) {
  if (page) return new Page(page, rect);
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
