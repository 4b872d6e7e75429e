// Positions in timelines, loops, flipbooks and videos, and poses in motions. `shared/program` has the same arithmetic in
// Rust, and its `tests/vectors.json` holds the two together.

/** @type {Pose} */
const REST = { opacity: 1, dx: 0, dy: 0, scale: 1, inset: [0, 0, 0, 0] };

/** @type {Record<Keyframes['easing'], (t: number) => number>} */
const EASINGS = {
  linear: t => t,
  out: t => 1 - (1 - t) ** 3,
  inOut: t => t * t * (3 - 2 * t),
};

/**
 * The span of a row that a time lies in, its loop, and when it ends. The first and the last reach on without end.
 * @param {Timeline} timeline
 * @param {Span[]} row
 * @param {number} nowMs
 */
function spanAt(timeline, row, nowMs) {
  let [index, next] = [0, row.length];
  while (next - index > 1) {
    const middle = (index + next) >> 1;
    if (row[middle].startsMs <= nowMs) index = middle;
    else next = middle;
  }
  const span = row[index];
  if (!span || !timeline.loops[span.loop]) return null;
  return { span, loop: loopOf(timeline, span.loop, span.anchorMs), endsMs: next < row.length ? row[next].startsMs : Infinity };
}

/**
 * @param {Timeline} timeline
 * @param {number} index
 * @param {number} anchorMs
 * @returns {Loop}
 */
function loopOf(timeline, index, anchorMs) {
  return Object.assign({ anchorMs }, timeline.loops[index]);
}

/**
 * Which item is on at a time, or null when there is nothing to play. The only item of a loop never ends.
 * @param {Loop} loop
 * @param {number} nowMs
 * @returns {?{index: number, startedMs: number, endsMs: ?number}}
 */
function loopPosition(loop, nowMs) {
  if (loop.items.length === 1) return { index: 0, startedMs: loop.anchorMs, endsMs: null };
  const length = loop.items.reduce((sum, item) => sum + item.durationMs, 0);
  let startedMs = loop.anchorMs + Math.floor((nowMs - loop.anchorMs) / length) * length;
  for (let index = 0; index < loop.items.length; index++) {
    const endsMs = startedMs + loop.items[index].durationMs;
    if (nowMs < endsMs) return { index, startedMs, endsMs };
    startedMs = endsMs;
  }
  return null;
}

/**
 * Which step of a flipbook is on, and when it ends: Infinity if it stays. Null when there are no steps.
 * @param {Frames} book
 * @param {number} elapsedMs
 */
function stepAt({ steps, loop }, elapsedMs) {
  const [last, timeMs] = [steps.length - 1, Math.max(0, elapsedMs)];
  const length = steps.reduce((sum, step) => sum + step.durationMs, 0);
  const repeats = loop && last > 0 && length > 0;
  let endsMs = repeats ? timeMs - (timeMs % length) : 0;
  for (let index = 0; index < last + Number(repeats); index++) {
    endsMs += steps[index].durationMs;
    if (timeMs < endsMs) return { index, endsMs };
  }
  return last < 0 ? null : { index: last, endsMs: Infinity };
}

/**
 * The time in a video's file that shows this many milliseconds after the composition appeared.
 * @param {Video} video
 * @param {number} elapsedMs
 */
function videoPosition(video, elapsedMs) {
  const [timeMs, length] = [Math.max(0, elapsedMs), Math.max(1, video.durationMs)];
  return video.loop ? timeMs % length : Math.min(timeMs, length - 1);
}

/**
 * The pose this many milliseconds after the motion began.
 * @param {Keyframes} keyframes
 * @param {number} elapsedMs
 * @returns {Pose}
 */
function poseAt(keyframes, elapsedMs) {
  const reached = keyframes.frames.filter(frame => frame.atMs <= elapsedMs).length;
  const from = keyframes.frames[reached - 1];
  const to = keyframes.frames[reached];
  if (!from || !to) return (from || to || { pose: REST }).pose;
  const t = EASINGS[keyframes.easing]((elapsedMs - from.atMs) / (to.atMs - from.atMs));
  const mix = (/** @type {number} */ a, /** @type {number} */ b) => a + (b - a) * t;
  return {
    opacity: mix(from.pose.opacity, to.pose.opacity),
    dx: mix(from.pose.dx, to.pose.dx),
    dy: mix(from.pose.dy, to.pose.dy),
    scale: mix(from.pose.scale, to.pose.scale),
    inset: from.pose.inset.map((side, index) => mix(side, to.pose.inset[index])),
  };
}

/**
 * Where a layer that scrolls or spins is, and by how many degrees it has turned.
 * @param {Motion} motion
 * @param {number} elapsedMs
 * @returns {{pose: Pose, turn: number}}
 */
function cycleAt({ scroll, spin }, elapsedMs) {
  const share = (/** @type {number} */ timeMs, /** @type {number} */ periodMs) => remainder(timeMs, periodMs) / Math.max(1, periodMs);
  const along = (/** @type {number} */ distance) => (scroll && distance * share(elapsedMs, scroll.periodMs)) || 0;
  return {
    pose: scroll ? Object.assign({}, REST, { dx: along(scroll.dx), dy: along(scroll.dy) }) : REST,
    turn: spin ? 360 * share(elapsedMs - remainder(elapsedMs, spin.stepMs), spin.periodMs) : 0,
  };
}

/**
 * How far into its period a time lies. It is never negative.
 * @param {number} timeMs
 * @param {number} periodMs
 */
function remainder(timeMs, periodMs) {
  const length = Math.max(1, periodMs);
  return timeMs - Math.floor(timeMs / length) * length;
}

/**
 * The elapsed time of a layer that goes by the time of day, or null while it is hidden, and the wait until its next shift.
 * @param {Shift[]} shifts
 * @param {number} nowMs
 */
function wallTimeAt(shifts, nowMs) {
  const next = Math.max(1, shifts.filter(shift => shift.fromMs <= nowMs).length);
  const originMs = shifts.length > 0 ? shifts[next - 1].originMs : null;
  return { elapsedMs: originMs === null ? null : nowMs - originMs, shiftsInMs: next < shifts.length ? shifts[next].fromMs - nowMs : Infinity };
}

/**
 * When the pose next changes: `elapsedMs` itself while it moves, and Infinity once it rests for good.
 * @param {Motion} motion
 * @param {number} elapsedMs
 */
function nextChange({ keyframes, spin }, elapsedMs) {
  if (spin) return elapsedMs - remainder(elapsedMs, spin.stepMs) + Math.max(1, spin.stepMs);
  if (!keyframes) return elapsedMs;
  const frames = keyframes.frames;
  const differs = (/** @type {Pose} */ a, /** @type {Pose} */ b) => JSON.stringify(a) !== JSON.stringify(b);
  const to = frames.findIndex((frame, i) => i > 0 && elapsedMs < frame.atMs && differs(frames[i - 1].pose, frame.pose));
  return to < 0 ? Infinity : Math.max(elapsedMs, frames[to - 1].atMs);
}

/**
 * The state this many milliseconds into the change from one composition to the next, or null once it is over.
 * @param {?Keyframes} exit
 * @param {?Keyframes} entrance
 * @param {number} elapsedMs
 * @returns {?{old: Pose, new: Pose, oldOnTop: boolean}}
 */
function changeoverAt(exit, entrance, elapsedMs) {
  const lengthOf = (/** @type {?Keyframes} */ side) => Math.max(0, ...(side ? side.frames : []).map(frame => frame.atMs));
  const duration = Math.max(lengthOf(exit), lengthOf(entrance));
  if (elapsedMs >= duration || duration === 0) return null;
  const pose = (/** @type {?Keyframes} */ side) => (side ? poseAt(side, (elapsedMs / duration) * lengthOf(side)) : REST);
  const fadesIn = entrance !== null && poseAt(entrance, 0).opacity < 1;
  return { old: Object.assign({}, pose(exit), fadesIn ? { opacity: 1 } : {}), new: pose(entrance), oldOnTop: !entrance };
}
