// Starts the machine's own Chromium under Playwright.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** Keeps Chromium from calling its makers. */
export const QUIET_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-quic',
  '--disable-sync',
  '--no-first-run',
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
