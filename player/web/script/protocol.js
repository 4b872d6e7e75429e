// The messages between a screen and its server, as `shared/program` defines them.

const PROTOCOL = 1;
const HOLD_MS = 25000;
const ROUTINE_CAPTURE_MS = 300000;
const ROUTINE_CAPTURE_SIDE = 640;
const CHECK_IN_PATH = 'v1/player/check-in';
const BLOBS_PATH = 'v1/player/blobs';
const CAPTURES_PATH = 'v1/player/captures';

/**
 * @typedef {{width: number, height: number}} Size
 * @typedef {{x: number, y: number, w: number, h: number}} Rect
 * @typedef {{hash: string, bytes: number}} BlobRef
 *
 * @typedef {{opacity: number, dx: number, dy: number, scale: number, inset: number[]}} Pose
 * @typedef {{easing: 'linear' | 'out' | 'inOut', frames: {atMs: number, pose: Pose}[]}} Keyframes
 * @typedef {{keyframes: Keyframes}} Motion
 *
 * @typedef {{solid?: string, bitmap?: BlobRef, group?: Layer[]}} LayerContent
 * @typedef {{rect: Rect, radius: number, opacity: number, rotation: number, motion: ?Motion, content: LayerContent}} Layer
 * @typedef {{size: Size, background: string, layers: Layer[], entrance: ?Keyframes, exit: ?Keyframes}} Composition
 *
 * @typedef {{anchorMs: number, items: {contentId: string, durationMs: number}[]}} Loop
 * @typedef {{version: number, source: {composed: Composition}}} Content
 * @typedef {{rotation: ?number, default: Loop, contents: Record<string, Content>}} Program
 *
 * @typedef {{revision: string, contentId: string, version: number}} Showing
 * @typedef {{code: string, url: string}} Pairing
 * @typedef {{id: string, kind: string}} Command
 * @typedef {{id: string, error: ?string}} CommandResult
 */

/**
 * @typedef {object} Capabilities
 * @property {Size} size
 * @property {?number} maxLines
 * @property {string} appVersion
 * @property {string} renderer
 * @property {string} adapter
 * @property {string[]} commands
 */

/**
 * @typedef {object} CheckIn
 * @property {number} protocol
 * @property {'web'} kind
 * @property {?string} link
 * @property {boolean} opening
 * @property {Capabilities} capabilities
 * @property {?string} revision
 * @property {?Showing} showing
 * @property {string[]} running
 * @property {CommandResult[]} results
 * @property {string[]} faults
 */

/**
 * @typedef {object} Answer
 * @property {number} serverTimeMs
 * @property {number} heldMs
 * @property {string} revision
 * @property {Pairing} [pairing]
 * @property {Program} [program]
 * @property {Command[]} commands
 */

/**
 * Every bitmap in these layers.
 * @param {Layer[]} layers
 * @returns {BlobRef[]}
 */
function bitmapsOf(layers) {
  return flatten(layers.map(layer => (layer.content.bitmap ? [layer.content.bitmap] : bitmapsOf(layer.content.group || []))));
}

/**
 * Every file that a program needs.
 * @param {Program} program
 */
function blobsOf(program) {
  return flatten(Object.keys(program.contents).map(id => bitmapsOf(program.contents[id].source.composed.layers)));
}

/**
 * @template T
 * @param {T[][]} lists
 */
function flatten(lists) {
  return /** @type {T[]} */ ([]).concat(...lists);
}
