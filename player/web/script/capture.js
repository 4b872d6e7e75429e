// Screenshots. A page cannot read the screen, so it draws the very elements that are on the stage, as they are posed.

/** @typedef {{image: Blob, videoHidden: boolean, pageHidden: boolean, atMs: number}} Capture The flags say that a poster stands in for a playing video, and a card for a live page. */

/**
 * An upright image of what is playing.
 * @param {Playback} playback
 * @param {number} longSide The image is shrunk to this.
 * @param {'image/png' | 'image/jpeg'} type
 * @returns {Promise<Capture>}
 */
function capture({ stage, channel, clips, equipment }, longSide, type) {
  return new Promise((resolve, reject) => {
    const { width, height } = stage.size;
    const shrink = Math.min(1, longSide / Math.max(width, height));
    // Old browsers skip pixels when they shrink by more than half, which loses thin lines. So it is done in halves.
    let scale = shrink;
    while (scale <= 0.5) scale *= 2;
    let context = canvasOf({ width: width * scale, height: height * scale });
    context.scale(scale, scale);
    stage.draw(context);
    while (scale > shrink) {
      scale /= 2;
      const half = canvasOf({ width: width * scale, height: height * scale });
      half.drawImage(context.canvas, 0, 0, half.canvas.width, half.canvas.height);
      context = half;
    }
    const videoHidden = clips.some(clip => clip.isHidden);
    const pageHidden = channel.seen.some(each => each.pictures.some(picture => picture.faces.some(face => face instanceof Page)));
    const atMs = Math.round(equipment.clock.now());
    const deliver = (/** @type {?Blob} */ image) => (image ? resolve({ image, videoHidden, pageHidden, atMs }) : reject(new Error('the image could not be encoded')));
    context.canvas.toBlob(deliver, type, 0.8);
  });
}

/** @param {Size} size */
function canvasOf(size) {
  const canvas = document.createElement('canvas');
  canvas.width = Math.max(1, Math.round(size.width));
  canvas.height = Math.max(1, Math.round(size.height));
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Sprite} sprite
 */
function drawSprite(context, sprite) {
  const { rect, radius } = sprite.layer;
  if (sprite.isHidden) return;
  const { x, y, rotation, opacity, hidden: [left, top, right, bottom] } = sprite.placement();
  context.save();
  context.translate(x + rect.w / 2, y + rect.h / 2);
  context.rotate((rotation * Math.PI) / 180);
  context.scale(sprite.pose.scale, sprite.pose.scale);
  context.translate(-rect.w / 2, -rect.h / 2);
  clip(context, rectOf({ width: rect.w, height: rect.h }), radius);
  if (left || top || right || bottom) clip(context, { x: left, y: top, w: rect.w - left - right, h: rect.h - top - bottom }, 0);
  context.globalAlpha = opacity;
  if (opacity < 1 && (sprite.children.length > 0 || sprite.face instanceof Clip || sprite.face instanceof Zone)) {
    // A group fades as one: its layers must not show through each other, nor a poster through its video.
    const group = canvasOf({ width: rect.w, height: rect.h });
    drawContent(group, sprite);
    context.drawImage(group.canvas, 0, 0);
  } else {
    drawContent(context, sprite);
  }
  context.restore();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Sprite} sprite
 */
function drawContent(context, sprite) {
  const { rect, content } = sprite.layer;
  if (content.solid) {
    context.fillStyle = cssColor(content.solid);
    context.fillRect(0, 0, rect.w, rect.h);
  }
  if ('imageSmoothingQuality' in context) context.imageSmoothingQuality = 'medium';
  if (sprite.face) sprite.face.draw(context, rect);
  sprite.children.forEach(child => drawSprite(context, child));
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Rect} rect
 * @param {number} radius
 */
function clip(context, { x, y, w, h }, radius) {
  const corner = Math.min(radius, w / 2, h / 2);
  context.beginPath();
  if (corner > 0) {
    context.moveTo(x + corner, y);
    context.arcTo(x + w, y, x + w, y + h, corner);
    context.arcTo(x + w, y + h, x, y + h, corner);
    context.arcTo(x, y + h, x, y, corner);
    context.arcTo(x, y, x + w, y, corner);
  } else {
    context.rect(x, y, Math.max(0, w), Math.max(0, h));
  }
  context.clip();
}
