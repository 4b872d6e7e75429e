// Starts the machine's own Chromium: under Playwright, or by itself as a kiosk.
import { execFile, spawn } from 'node:child_process';
import { existsSync, mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';
import { end } from './server.mjs';
import { until } from './wait.mjs';

/** A name for the loopback address. To a browser it is plain HTTP on a LAN: no service worker, and no wake lock. */
export const LAN_HOST = 'placard.test';

/** Keeps Chromium from calling its makers. */
export const QUIET_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-quic',
  '--disable-sync',
  `--host-resolver-rules=MAP ${LAN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost`,
  '--no-first-run',
  '--no-proxy-server',
];

/** $CHROMIUM, or the first Chromium on PATH. */
export function chromiumPath() {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const candidates = ['chromium', 'chromium-browser', 'google-chrome'].flatMap(name => folders.map(dir => join(dir, name)));
  const path = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!path) throw new Error('There is no Chromium on PATH. Install it, or name it in $CHROMIUM.');
  return path;
}

/** A headless browser. `options` are Playwright's. */
export function launchBrowser({ args = [], ...options } = {}) {
  return chromium.launch({ executablePath: chromiumPath(), args: [...QUIET_FLAGS, '--disable-gpu', ...args], ...options });
}

/** Opens `url` as a screen with storage of its own. `options` are those of a Playwright context. */
export async function openScreen(browser, url, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 720 }, ...options });
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

/** A Chromium that fills an Xvfb screen with `url`, and that nothing drives or touches. */
export async function startKiosk({ display, width, height }, url) {
  const home = mkdtempSync(join(tmpdir(), 'placard-kiosk-'));
  // The sandbox needs rights that containers lack, and `--test-type` hides the warning about that.
  const plain = ['--no-sandbox', '--test-type', '--disable-gpu', '--disable-dev-shm-usage', '--password-store=basic', '--mute-audio'];
  const window = ['--kiosk', '--window-position=0,0', `--window-size=${width},${height}`];
  const options = { env: { PATH: process.env.PATH, HOME: home, DISPLAY: display }, stdio: 'ignore' };
  const child = spawn(chromiumPath(), [...QUIET_FLAGS, ...plain, ...window, `--user-data-dir=${home}`, url], options);
  const stop = async () => {
    await end(child);
    await rm(home, { recursive: true, force: true, maxRetries: 10 });
  };
  // Chromium stays a pixel short of the screen until a window manager resizes it. The cursor goes to a corner.
  const manage = `search --onlyvisible --name Placard windowsize --sync ${width} ${height} mousemove ${width} ${height}`;
  try {
    await until("the kiosk's window", () => promisify(execFile)('xdotool', manage.split(' '), options), { everyMs: 200 });
  } catch (error) {
    await stop();
    throw error;
  }
  return { stop };
}
