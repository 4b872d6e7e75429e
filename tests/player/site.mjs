// The real server and real players, each on a screen of its own and behind a line that the test can throttle.

import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { rig } from "../story/rig.mjs";
import { isNear } from "../support/pictures.mjs";
import { startPlayer } from "../support/player.mjs";
import { until } from "../support/wait.mjs";
import { startXvfb } from "../support/xvfb.mjs";
import { savedProgram } from "./rig.mjs";
import { box, document } from "./scenes.mjs";

export const [WHITE, BLACK] = [
  [255, 255, 255],
  [0, 0, 0],
];

/** A proxy on loopback. While `stalls` says so of a file's length, only the first bytes of that file get through.
 *  `forge` rewrites the answers to check-ins. */
async function startLine(server, stalls) {
  const line = { stalls, stalled: 0, stop: () => (proxy.close(), proxy.closeAllConnections()) };
  /** Drops every connection, now and until it is called again with `false`. */
  line.cut = (isCut = true) => ((line.isCut = isCut), proxy.closeAllConnections());
  const proxy = createServer((asked, answer) => {
    if (line.isCut) return answer.destroy();
    const onward = request(server.url + asked.url, { method: asked.method, headers: asked.headers }, (reply) => {
      if (line.forge && asked.url.endsWith("/check-in")) {
        return text(reply).then((body) => answer.end(line.forge(body)), () => answer.destroy());
      }
      answer.writeHead(reply.statusCode, reply.headers);
      if (!asked.url.includes("/blobs/") || !line.stalls(Number(reply.headers["content-length"]))) {
        return pipeline(reply, answer, () => {});
      }
      line.stalled++;
      reply.on("error", () => {}).once("data", (chunk) => answer.write(chunk.subarray(0, 10)));
    });
    onward.on("error", () => answer.destroy());
    answer.on("close", () => onward.destroy());
    asked.pipe(onward);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return Object.assign(line, { url: `http://127.0.0.1:${proxy.address().port}` });
}

export async function site(t, size = { width: 640, height: 360 }, args = []) {
  const { server, owned } = await rig(t, { ...size, args });
  const post = (path, body = {}) => server.call("POST", `/v1/${path}`, body);

  async function publish(document) {
    const { id } = await post("scenes", { name: "Scene", document });
    await post(`scenes/${id}/publish`);
    return id;
  }

  /** Pairs a new player. With `stalls` it reaches the server through its `line`. */
  async function display(fields, { env, stalls } = {}) {
    const state = mkdtempSync(join(tmpdir(), "placard-site-"));
    owned({ stop: () => rmSync(state, { recursive: true }) });
    const screen = owned(await startXvfb({ ...size, white: true }));
    const line = stalls && owned(await startLine(server, stalls));
    const start = (env) => owned(startPlayer({ display: screen.display, server: (line || server).url, state, env }));
    const player = start(env);
    const { id } = await post("displays/pair", { code: await player.pairingCode(), name: "Screen", ...fields });
    const corner = () => screen.pixel(8, 8);
    const own = {
      id,
      target: { displayIds: [id] },
      screen,
      state,
      line,
      player,
      corner,
      turns: (color) => until(`the screen to turn ${color}`, () => isNear(corner(), color), { everyMs: 5 }),
      /** Waits until the saved program has a level that comes from or plays something, or no longer has. */
      saves: (id, { has = true, isComplete = true } = {}) =>
        until(`${id} to be saved`, () => {
          const saved = savedProgram(state);
          const levels = saved.program.stack.levels.filter((level) => [level.id, level.playlist].includes(id));
          return levels.length > 0 === has && saved.isComplete === isComplete;
        }),
      savedTime: () => JSON.parse(readFileSync(join(state, "time.json"))),
      /** Cuts the power, and starts again. */
      async reboot(env) {
        await own.player.stop("SIGKILL");
        await own.turns(WHITE);
        own.player = start(env);
      },
    };
    return own;
  }

  return {
    server,
    owned,
    post,
    publish,
    display,
    /** A published scene of one colour. */
    plain: (color) => publish(document([box([0, 0, 640, 360], color)])),
    /** A playlist of contents, each for so many seconds. */
    async playlist(contentIds, durationSeconds) {
      const items = contentIds.map((contentId) => ({ contentId, durationSeconds }));
      return (await post("playlists", { name: "Loop", items })).id;
    },
  };
}
