// Waits for a condition instead of for a time.
import { setTimeout as sleep } from 'node:timers/promises';

/** The first truthy result of `probe`. A probe that throws is tried again, and its last error explains a time-out. */
export async function until(what, probe, { timeoutMs = 60_000, everyMs = 50 } = {}) {
  const deadline = Date.now() + timeoutMs;
  let cause;
  while (Date.now() < deadline) {
    try {
      const result = await probe();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    await sleep(everyMs);
  }
  throw new Error(`Gave up waiting for ${what}${cause ? `: ${cause.message}` : ''}`, { cause });
}
