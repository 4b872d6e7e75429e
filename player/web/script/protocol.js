// The messages between a screen and its server, as `shared/program` defines them.

const PROTOCOL = 1;
const HOLD_MS = 25000;
const ROUTINE_CAPTURE_MS = 300000;
const ROUTINE_CAPTURE_SIDE = 640;
const NOTICE_SECONDS = 10;
const HOUR_MS = 3600000;
const MAX_TALLIES = 1000;
/** The content ids of the server's own cards. */
const [BLACK, STANDBY] = ['black', 'standby'];
const CHECK_IN_PATH = 'v1/player/check-in';
const BLOBS_PATH = 'v1/player/blobs';
const STREAMS_PATH = 'v1/player/streams';
const CAPTURES_PATH = 'v1/player/captures';

/**
 * @typedef {{width: number, height: number}} Size
 * @typedef {{x: number, y: number}} Point
 * @typedef {{x: number, y: number, w: number, h: number}} Rect
 * @typedef {{hash: string, bytes: number}} BlobRef
 *
 * @typedef {{opacity: number, dx: number, dy: number, scale: number, inset: number[]}} Pose
 * @typedef {{easing: 'linear' | 'out' | 'inOut', frames: {atMs: number, pose: Pose}[]}} Keyframes
 * @typedef {{dx: number, dy: number, periodMs: number}} Scroll
 * @typedef {{keyframes?: Keyframes, scroll?: Scroll, spin?: {periodMs: number, stepMs: number}}} Motion
 * @typedef {{fromMs: number, originMs: ?number}} Shift
 *
 * @typedef {{frames: BlobRef[], steps: {frame: ?number, durationMs: number}[], loop: boolean}} Frames
 * @typedef {{file: BlobRef, poster: BlobRef, durationMs: number, muted: boolean, loop: boolean, turned: number}} Video
 * @typedef {{view: {url: string, viewport: Size}, refreshMs: number}} LivePage
 * @typedef {{solid?: string, bitmap?: BlobRef, flipbook?: Frames, video?: Video, zone?: string, page?: LivePage, group?: Layer[]}} LayerContent
 * @typedef {{rect: Rect, radius: number, opacity: number, rotation: number, motion: ?Motion, clock?: Shift[], content: LayerContent}} Layer
 * @typedef {{contentId: string, returnAfterSeconds: number}} Tap
 * @typedef {{area: Rect, spots: {rect: Rect, rotation: number, lead: {tap?: Tap, zone?: string}}[]}} Spots
 * @typedef {{size: Size, touch?: Spots, background: string, layers: Layer[], entrance: ?Keyframes, exit: ?Keyframes}} Composition
 *
 * @typedef {{items: {contentId: string, durationMs: number, fullscreen?: boolean}[], sound?: ?BlobRef}} Order
 * @typedef {Order & {anchorMs: number}} Loop
 * @typedef {{startsMs: number, loop: number, anchorMs: number, level?: [string, string], fallback?: number}} Span
 * @typedef {{loops: Order[], spans: Span[], zones: Record<string, Span[]>, openingsMs?: number[]}} Timeline
 * @typedef {{version: number, source: {composed: Composition}}} Content
 * @typedef {{rotation: ?number, volume?: number, timeline: Timeline, reserves?: string[], contents: Record<string, Content>}} Program
 *
 * @typedef {{contentId: string, startedMs: number}} Visit
 * @typedef {{revision: string, contentId: string, version: number, levelId: string, visit?: Visit}} Showing
 * @typedef {{code: string, url: string}} Pairing
 * @typedef {{id: string, kind: string, text?: string, seconds?: number}} Command
 * @typedef {{id: string, error: ?string}} CommandResult
 *
 * @typedef {{kind: 'disk_full' | 'damaged_file' | 'download' | 'playback' | 'network' | 'device', message: string}} Trouble
 * @typedef {Trouble & {atMs: number, lasts: boolean}} RecentError
 * @typedef {{run: string, hourMs: number, contentId: string, plays: number, shownMs: number, skips: number, failures: number, isFinal: boolean}} Tally
 * @typedef {{health: {download: ?object}, run: object, plays: Tally[]}} Measures The part of a check-in whose changes are no reason to send one.
 */

/**
 * @typedef {object} Capabilities
 * @property {Size} size
 * @property {?number} maxLines
 * @property {string} appVersion
 * @property {string} renderer
 * @property {string} adapter
 * @property {string[]} commands
 * @property {number} videoDecoders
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
 * @property {{offBy: ?('command' | 'opening_hours')}} power
 */

/**
 * @typedef {object} Answer
 * @property {number} serverTimeMs
 * @property {number} heldMs
 * @property {string} revision
 * @property {Pairing} [pairing]
 * @property {Program} [program]
 * @property {Command[]} commands
 * @property {boolean} [playsSettled]
 */

/**
 * Every file that these layers need.
 * @param {Layer[]} layers
 * @returns {BlobRef[]}
 */
function blobsOfLayers(layers) {
  return flatten(layers.map(({ content: { bitmap, flipbook, video, group } }) => {
    if (video) return [video.poster, video.file];
    if (flipbook) return flipbook.frames;
    return bitmap ? [bitmap] : blobsOfLayers(group || []);
  }));
}

/**
 * The playlist of every zone among these layers.
 * @param {Layer[]} layers
 * @returns {string[]}
 */
function zonesOfLayers(layers) {
  return flatten(layers.map(({ content: { zone, group } }) => (zone ? [zone] : zonesOfLayers(group || []))));
}

/**
 * @template T
 * @param {T[][]} lists
 */
function flatten(lists) {
  return /** @type {T[]} */ ([]).concat(...lists);
}

/**
 * Whether one of these layers has a video or a flipbook that does not repeat, and counts from when it appeared.
 * @param {Layer[]} layers
 * @returns {boolean}
 */
function playsOnce(layers) {
  return layers.filter(layer => !layer.clock).some(({ content: { flipbook, video, group } }) => [flipbook, video].some(each => each && !each.loop) || playsOnce(group || []));
}
