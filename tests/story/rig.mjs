// A server and the two kinds of screen, each on an Xvfb of its own, which all end with their test.
import { startKiosk } from '../support/browser.mjs';
import { startPlayer } from '../support/player.mjs';
import { startServer } from '../support/server.mjs';
import { startXvfb } from '../support/xvfb.mjs';

/** The bare screens are white, so that a window that is missing or too small shows. `args` go to the server. */
export async function rig(t, { width, height, args }) {
  const endings = [];
  t.after(async () => {
    for (const ending of endings.reverse()) await ending();
  });
  const owned = thing => {
    endings.push(() => (thing.close ? thing.close() : thing.stop()));
    return thing;
  };
  const server = owned(await startServer({ args }));
  const newScreen = async () => owned(await startXvfb({ width, height, white: true }));
  return {
    server,
    owned,
    /** Starts a native player, and gives its screen and its pairing code. */
    async native(renderer) {
      const screen = await newScreen();
      const player = owned(startPlayer({ display: screen.display, server: server.url, renderer }));
      return { screen, code: await player.pairingCode() };
    },
    /** Opens a connection URL in a kiosk, and gives its screen. */
    async browser(url) {
      const screen = await newScreen();
      owned(await startKiosk(screen, url));
      return screen;
    },
  };
}
