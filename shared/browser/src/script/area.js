// Finds the part of a page that a snapshot is to show. It runs in the page, beside the page's own scripts.

/** How long an element may take to appear, and pictures to arrive that load only when they come into view. */
const PATIENCE_MS = 5000;
/** No snapshot is taller than this. */
const DEEPEST = 16384;

/**
 * A rectangle from the document's top left corner, or why there is none.
 * @param {?string} selector
 * @param {boolean} isWhole Whether the page goes on below the window.
 */
async function findArea(selector, isWhole) {
  if (location.protocol === 'chrome-error:') return 'errorPage';
  if (document.contentType === 'application/pdf') return 'file';
  /** @type {() => Element[]} */
  const matches = () => (selector ? [...document.querySelectorAll(selector)] : []);
  const shown = () => matches().find(each => each.getBoundingClientRect().width >= 1 && each.getBoundingClientRect().height >= 1);
  try {
    matches();
  } catch {
    return 'badSelector';
  }
  if (selector) await waitFor(shown);
  const root = document.scrollingElement || document.documentElement;
  if (selector ? shown() : isWhole) await visit(() => (shown()?.getBoundingClientRect().bottom ?? Infinity) + scrollY, root);
  if (!selector) return { area: { x: 0, y: 0, w: innerWidth, h: Math.max(innerHeight, isWhole ? root.scrollHeight : 0) } };
  const element = shown();
  if (!element) return matches().length > 0 ? 'hidden' : 'noMatch';
  // It may lie within a part of the page that scrolls by itself.
  element.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  scrollTo({ left: 0, top: 0, behavior: 'instant' });
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const [x, y] = [Math.max(0, left), Math.max(0, top)];
  return right - x >= 1 && bottom - y >= 1 ? { area: { x, y, w: right - x, h: bottom - y } } : 'hidden';
}

/**
 * Scrolls down and back up, so that what loads only when it is seen has loaded.
 * @param {() => number} depth
 * @param {Element} root
 */
async function visit(depth, root) {
  for (let top = innerHeight; top < Math.min(DEEPEST, root.scrollHeight, depth()); top += innerHeight) {
    scrollTo({ top, behavior: 'instant' });
    await pause(100);
  }
  scrollTo({ top: 0, behavior: 'instant' });
  [...document.images].forEach(image => (image.loading = 'eager'));
  await waitFor(() => [...document.images].every(image => image.complete));
}

/** @param {() => unknown} isDone */
async function waitFor(isDone) {
  for (let waitedMs = 0; waitedMs < PATIENCE_MS && !isDone(); waitedMs += 100) await pause(100);
}

/**
 * An animation of nothing, since no timer fires on a page whose own policy forbids scripts.
 * @param {number} ms
 */
function pause(ms) {
  return document.documentElement.animate(null, ms).finished.catch(() => null);
}
