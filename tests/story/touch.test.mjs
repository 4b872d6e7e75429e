// Taps on real screens: a native player under xdotool's mouse, and a browser under a mouse and a finger.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { isNear, pixelOf } from '../support/pictures.mjs';
import { startPlayer } from '../support/player.mjs';
import { until } from '../support/wait.mjs';
import { startXvfb } from '../support/xvfb.mjs';
import { BLACK, BLUE, GREEN, HOUR_MS, RED, SCREEN, YELLOW, grab, plain, rig, widget } from '../web/rig.mjs';

const site = rig();
const [WHITE, PURPLE] = [[255, 255, 255], [140, 40, 160]];

/** A transparent hot spot, or with a colour, a button. */
function spot(frame, contentId, { color, seconds = 600, ...rest } = {}) {
  return widget('shape', frame, { shape: 'rect', fill: color ? `rgb(${color})` : 'transparent' }, { onTap: { contentId, returnAfterSeconds: seconds }, ...rest });
}

async function native(t, contentId, options) {
  const screen = await startXvfb(SCREEN);
  const player = startPlayer({ display: screen.display, server: site.server.url, renderer: 'cpu' });
  t.after(() => player.stop().then(screen.stop));
  const { id } = await site.call('POST', '/v1/displays/pair', { code: await player.pairingCode(), name: 'Kiosk', contentId, ...options });
  const xdotool = command => promisify(execFile)('xdotool', command.split(' '), { env: { PATH: process.env.PATH, DISPLAY: screen.display } });
  const hasPointer = (x, y) => Array.from({ length: 64 }, (_, at) => screen.pixel(x + (at % 8), y + (at >> 3))).some(color => !isNear(color, screen.pixel(x - 20, y)));
  return {
    id,
    grab: screen.grab,
    tap: (x, y) => xdotool(`mousemove ${x} ${y} click 1`),
    move: (x, y) => xdotool(`mousemove ${x - 1} ${y} mousemove ${x} ${y}`),
    hasPointer,
    stored: () => until('the files', async () => {
      const { playing, health } = await site.details(id);
      return playing?.upToDate && health && !health.download;
    }),
  };
}

const browser = hasTouch => async (_, contentId, options) => {
  const { id, connectionUrl } = await site.show(contentId, options);
  const page = await site.open(connectionUrl, { hasTouch, deviceScaleFactor: hasTouch ? 2 : 1 });
  return {
    id,
    page,
    grab: () => grab(page),
    tap: (x, y) => (hasTouch ? page.touchscreen.tap(x, y) : page.mouse.click(x, y)),
    move: (x, y) => page.mouse.move(x - 1, y).then(() => page.mouse.move(x, y)),
    hasPointer: () => page.$eval('#stage', stage => stage.ownerDocument.defaultView.getComputedStyle(stage).cursor !== 'none'),
    stored: () => site.stored(id, page),
  };
};

/** Waits until a screen has a colour beside its middle, and the server has been told of this content. */
async function shows(screen, color, contentId) {
  await until(`the screen to turn ${color}`, async () => {
    const picture = await screen.grab();
    return isNear(pixelOf(picture, picture.width * 0.45, picture.height * 0.45), color);
  });
  if (contentId) await until('the report', async () => (await site.details(screen.id)).playing?.contentId === contentId);
}

/** Taps a screen where it shows a colour: at the leftmost point that lies well inside that. */
async function tapColor(screen, color) {
  const [x, y] = await until(`something in ${color}`, async () => {
    const picture = await screen.grab();
    const has = (x, y) => isNear(pixelOf(picture, (x * picture.width) / SCREEN.width, (y * picture.height) / SCREEN.height), color);
    for (let x = 3; x < SCREEN.width - 3; x++) {
      for (let y = 3; y < SCREEN.height - 3; y++) if (has(x - 3, y - 3) && has(x + 3, y - 3) && has(x - 3, y + 3) && has(x + 3, y + 3)) return [x, y];
    }
  });
  await screen.tap(x, y);
}

/** A red scene, whose bottom left leads to a green one, and whose top right does for four seconds. That leads on and back. */
async function kiosk() {
  const blue = await site.publish(plain(BLUE, { widgets: [spot([0, 0, 640, 360], 'back')] }));
  const playlist = await site.playlist([{ contentId: blue, durationSeconds: 600 }, { contentId: await site.publish(plain(YELLOW)), durationSeconds: 3000 }]);
  const green = await site.publish(plain(GREEN, { widgets: [spot([400, 260, 240, 100], playlist)] }));
  const home = await site.publish(plain(RED, { widgets: [spot([0, 260, 200, 100], green), spot([400, 0, 240, 100], green, { seconds: 4 })] }));
  return { home, green, blue, playlist };
}

for (const [kind, open] of Object.entries({ 'a native player': native, 'a browser with a mouse': browser(false), 'a browser with a finger': browser(true) })) {
  test(`${kind} follows taps on and back, tells the truth meanwhile, and does the same with no server`, async t => {
    const { home, green, blue, playlist } = await kiosk();
    const screen = await open(t, home);
    await shows(screen, RED, home);
    await screen.tap(100, 300);
    await shows(screen, GREEN, green);
    await screen.tap(500, 300);
    await shows(screen, BLUE, blue);
    assert.equal((await site.details(screen.id)).playing.tapped.contentId, playlist);
    const { contentId, matchesProgram, matchReason } = await site.capture(screen.id);
    assert.deepEqual([contentId, matchesProgram], [blue, true], matchReason);
    await screen.tap(500, 300);
    await shows(screen, RED, home);
    assert.equal((await site.details(screen.id)).playing.tapped, undefined);
    await until('the plays', async () => {
      const { items } = await site.call('GET', `/v1/reports/plays?displayId=${screen.id}`);
      return [green, blue].every(id => items.find(row => row.id === id)?.plays === 1);
    }, { everyMs: 300 });

    await screen.stored();
    await site.server.stop();
    try {
      await screen.tap(500, 50);
      await shows(screen, GREEN);
      await shows(screen, RED);
    } finally {
      await site.server.start();
    }
  });

  test(`${kind} is hit where a turned button is drawn, in a zone of a fitted canvas on a turned screen`, async t => {
    const green = await site.publish(plain(GREEN));
    const inner = await site.publish(plain(YELLOW, { widgets: [spot([340, 120, 280, 100], green, { color: PURPLE, rotation: 50 })] }));
    const zone = widget('playlist', [200, 20, 420, 320], { playlistId: await site.playlist([{ contentId: inner }]) }, { rotation: 10 });
    const screen = await open(t, await site.publish(plain(RED, { widgets: [zone] })), { rotation: 90 });
    await screen.stored();
    await tapColor(screen, PURPLE);
    await shows(screen, GREEN, green);
  });

  if (kind.endsWith('finger')) continue;

  test(`${kind} follows a target's changes, and gives it up for a cast, an emergency and its deletion`, async t => {
    const { home, green } = await kiosk();
    const screen = await open(t, home);
    const visit = async color => {
      await shows(screen, RED, home);
      await screen.tap(100, 300);
      await shows(screen, color, green);
    };
    const end = ({ id }) => site.call('POST', `/v1/takeovers/${id}/end`, {});
    await visit(GREEN);
    await site.call('PUT', `/v1/scenes/${green}`, { document: plain(PURPLE), expectedVersion: 1 });
    await site.call('POST', `/v1/scenes/${green}/publish`, {});
    await shows(screen, PURPLE);

    const expiresAt = new Date(Date.now() + HOUR_MS).toISOString();
    const cast = await site.call('POST', '/v1/casts', { displayId: screen.id, contentId: await site.publish(plain(YELLOW)), expiresAt });
    await shows(screen, YELLOW);
    await end(cast);
    await visit(PURPLE);

    const contentId = await site.publish(plain(WHITE, { widgets: [spot([0, 0, 640, 360], green)] }));
    const template = await site.call('POST', '/v1/emergency-templates', { name: `Leak ${screen.id}`, contentId, scope: { displayIds: [screen.id] } });
    const emergency = await site.call('POST', '/v1/emergencies', { templateId: template.id });
    await shows(screen, WHITE, contentId);
    await screen.tap(100, 300);
    assert.equal((await site.capture(screen.id)).contentId, contentId);
    await end(emergency);
    await visit(PURPLE);

    await site.obey(screen.id, 'screen_off');
    await shows(screen, BLACK);
    await screen.tap(100, 300);
    await site.obey(screen.id, 'screen_on');
    await visit(PURPLE);
    await site.call('DELETE', `/v1/scenes/${green}`);
    await shows(screen, RED, home);
  });

  test(`${kind} shows a pointer only while it is moved over a scene with taps`, async t => {
    const screen = await open(t, await site.publish(plain(YELLOW)));
    await shows(screen, YELLOW);
    await screen.move(400, 200);
    await site.capture(screen.id);
    assert.equal(await screen.hasPointer(400, 200), false);
    await site.assign(screen.id, (await kiosk()).home);
    await shows(screen, RED);
    await until('the pointer', () => screen.move(400, 200).then(() => screen.hasPointer(400, 200)));
    await until('the pointer to go', async () => !(await screen.hasPointer(400, 200)));
  });
}

test("a click that is a tap still makes the page full screen, and a wall's screen shows all of what was tapped", async t => {
  const [green, yellow] = [await site.publish(plain(GREEN)), await site.publish(plain(YELLOW))];
  const canvas = { width: 1280, height: 360 };
  const home = await site.publish(plain(RED, { canvas, widgets: [spot([0, 0, 640, 360], yellow), spot([640, 260, 200, 100], green)] }));
  for (const screen of [await browser(false)(t, home), await native(t, home)]) {
    await site.call('POST', '/v1/walls', { name: screen.id, columns: 2, rows: 1, places: [{ displayId: screen.id, column: 2, row: 1 }] });
    await screen.stored();
    await screen.tap(100, 300);
    await shows(screen, GREEN, green);
    await until('the word in its corner', async () => {
      const picture = await screen.grab();
      return Array.from({ length: 200 }, (_, x) => pixelOf(picture, x, 40)).some(color => !isNear(color, GREEN));
    });
    if (screen.page) await screen.page.waitForFunction('document.fullscreenElement !== null');
  }
});

test('touches keep a visit going in a browser, whose clock the test sets', async () => {
  const { home, green } = await kiosk();
  const { id, connectionUrl } = await site.show(home);
  const page = await site.open(connectionUrl, { hasTouch: true, prepare: page => page.clock.install() });
  const screen = { id, grab: () => grab(page) };
  await site.stored(id, page);
  await site.withoutServer(page, async () => {
    await page.touchscreen.tap(100, 300);
    await shows(screen, GREEN);
    for (let touches = 0; touches < 3; touches++) {
      await page.clock.fastForward(400_000);
      await page.touchscreen.tap(300, 200);
    }
    assert.ok(isNear(pixelOf(await grab(page), 300, 200), GREEN), `${green} has gone`);
    await page.clock.fastForward(601_000);
    await shows(screen, RED);
  });
});
