// Compares a real screen with a preview of the very instant at which it was looked at.
import { areAlike, assertAlike, decodePng } from '../support/pictures.mjs';
import { until } from '../support/wait.mjs';

/** How far a screen may be behind, or a little ahead, with what moves all the time, in steps that move it by less than a pixel. */
const LAGS_MS = Array.from({ length: 30 }, (_, step) => step * 5 - 10);

/** The function that gives a document's preview at a time. */
export function previewer(server, document) {
  return async timeMs => decodePng(await server.call('POST', '/v1/renders', { document, at: new Date(timeMs).toISOString() }));
}

/** Waits until a screen shows what `preview` does for that instant. A clock that is a second out never does. */
export async function showsNow(screen, preview, what) {
  const midSecondMs = Math.floor(Date.now() / 1000) * 1000 + 400;
  const isMoving = !areAlike(await preview(midSecondMs), await preview(midSecondMs + 100));
  let actual, expected;
  const agrees = async () => {
    const timeMs = Date.now();
    actual = screen.grab();
    for (const lagMs of isMoving ? LAGS_MS : [0]) {
      if (areAlike(actual, (expected = await preview(timeMs - lagMs)))) return true;
    }
    return false;
  };
  await until(what, agrees, { everyMs: 230 }).catch(() => assertAlike(actual, expected, what));
}
