// Programs on a virtual screen, and that screen as it is seen from outside them.
import { spawn } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { QUIET_FLAGS, chromiumPath } from '../support/browser.mjs';
import { end } from '../support/server.mjs';
import { until } from '../support/wait.mjs';
import { startXvfb } from '../support/xvfb.mjs';
import { HEIGHT, WIDTH } from './scenes.mjs';

/** A screen that ends with the benchmark. */
export async function openScreen({ defer }) {
  const screen = await startXvfb({ width: WIDTH, height: HEIGHT });
  defer(() => screen.stop());
  return screen;
}

/** Starts a peer that sees no desktop but this screen. */
export function startPeer({ folder }, screen, program, args) {
  const env = { PATH: process.env.PATH, HOME: folder, TMPDIR: folder, DISPLAY: screen.display };
  const child = spawn(program, args, { env, stdio: 'ignore' });
  return { pid: child.pid, stop: () => end(child) };
}

/** The function that opens a URL in a Chromium kiosk, always with the same profile. */
export function kiosk(bench, screen) {
  const flags = [
    ...QUIET_FLAGS,
    ...['--kiosk', '--window-position=0,0', `--window-size=${WIDTH},${HEIGHT}`, '--test-type', '--no-sandbox'],
    // Xvfb has no GPU, and Chromium's own software compositor is much quicker than its emulation of one.
    ...['--disable-gpu', '--disable-extensions', '--disable-breakpad', '--disable-features=Translate'],
    ...['--autoplay-policy=no-user-gesture-required', '--hide-crash-restore-bubble', '--password-store=basic'],
    `--user-data-dir=${join(bench.folder, 'profile')}`,
  ];
  let program = chromiumPath();
  return url => {
    const { pid, stop } = startPeer(bench, screen, program, [...flags, url]);
    return {
      pid,
      stop() {
        // From the second start on, the distribution's launcher script does not count against Chromium.
        program = readlinkSync(`/proc/${pid}/exe`);
        return stop();
      },
    };
  };
}

/** The time, to about a millisecond, at which `probe` first holds. */
export async function moment(what, probe) {
  await until(what, probe, { everyMs: 1 });
  return performance.now();
}

/** Looks at one pixel every two milliseconds. It gives the function that stops, and tells each colour that came. */
export function watch(screen, [x, y]) {
  const colors = [screen.pixel(x, y)];
  const timer = setInterval(() => {
    const color = screen.pixel(x, y);
    if (String(color) !== String(colors.at(-1))) colors.push(color);
  }, 2).unref();
  return () => {
    clearInterval(timer);
    return colors;
  };
}
