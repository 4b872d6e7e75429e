// A layer in which a playlist plays. Its `fullscreen` items go on a second stage, which the scene lays over itself.

class Zone {
  /**
   * @param {string} name
   * @param {Rect} rect
   * @param {Equipment} equipment
   */
  constructor(name, rect, equipment) {
    this.element = layerElement();
    this.cover = new Stage(layerElement(), 'cover');
    this.channel = new Channel(name, new Stage(this.element, 'zone'), this.cover, equipment);
    this.channel.stage.resize({ width: rect.w, height: rect.h });
    /** @type {?string} Its channel has the faults. */
    this.fault = null;
  }

  /** @param {Cue} cue */
  load(cue) {
    return this.channel.prime(cue.atMs);
  }

  /** @param {Progress} progress */
  advance({ nowMs, isLeaving }) {
    return this.channel.play(nowMs, isLeaving);
  }

  /** @param {CanvasRenderingContext2D} context */
  draw(context) {
    this.channel.stage.draw(context);
  }

  dispose() {
    this.channel.clear();
  }
}
