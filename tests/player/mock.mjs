// A stand-in for the server's side of the check-in, for one screen.

import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { until } from "../support/wait.mjs";

/** Players must keep to a sub-path, as they would behind a proxy. */
const ROOT = "/signs/v1/player/";
const HOLD_MS = 25_000;

export async function startMock() {
  const blobs = new Map();
  const held = new Set();
  let state = {};
  let commands = [];
  let serial = 0;

  function checkIn(request, response) {
    const arrived = Date.now();
    mock.checkIns.push(request);
    commands = commands.filter(({ id }) => !request.results.some((result) => result.id === id));
    const answerIf = (isDue) => {
      const waiting = commands.filter(({ id }) => !request.running.includes(id));
      const isNews = request.revision !== state.revision;
      if (!isDue && !isNews && waiting.length === 0) return;
      const { revision, pairing, program } = state;
      const times = { serverTimeMs: Date.now() + mock.aheadMs, heldMs: Date.now() - arrived };
      const news = { pairing, program: isNews ? program : undefined, commands: waiting };
      held.delete(answerIf);
      response.end(JSON.stringify({ protocol: 1, revision, ...times, ...news, ofALaterVersion: true }));
    };
    const timer = setTimeout(answerIf, HOLD_MS, true);
    response.on("close", () => (clearTimeout(timer), held.delete(answerIf)));
    held.add(answerIf);
    answerIf(request.prompt);
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, "http://mock");
    const [route, hash] = url.pathname.replace(ROOT, "").split("/");
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    mock.credentials.add(request.headers.authorization);
    if (mock.isDown) return response.writeHead(503).end();
    if (route === "check-in") return checkIn(JSON.parse(body), response);
    if (route === "captures") {
      const capture = { ...Object.fromEntries(url.searchParams), type: request.headers["content-type"], body };
      commands = commands.filter(({ id }) => id !== capture.commandId);
      mock.captures.push(capture);
      return response.writeHead(204).end();
    }
    if (route !== "blobs" || !blobs.has(hash)) return response.writeHead(404).end();
    mock.downloads.push(hash);
    mock.ranges.push(request.headers.range);
    mock.sendBlob(blobs.get(hash), response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/signs`;
  const wake = () => [...held].forEach((answerIf) => answerIf(false));
  const become = (next) => {
    state = { revision: `r${++serial}`, ...next };
    wake();
    return state.revision;
  };

  const mock = {
    url,
    checkIns: [],
    captures: [],
    /** The hashes of the blobs that were asked for. */
    downloads: [],
    /** The `Range` header of each of those requests. */
    ranges: [],
    credentials: new Set(),
    /** How far its clock is ahead of this machine's. */
    aheadMs: 0,
    isDown: false,
    /** Replace this to send blobs late or wrong. */
    sendBlob: (bytes, response) => response.end(bytes),
    /** Offers a file, and gives its reference. */
    blob(bytes) {
      const hash = createHash("sha256").update(bytes).digest("hex");
      blobs.set(hash, bytes);
      return { hash, bytes: bytes.length };
    },
    unpair: (code) => become({ pairing: { code, url: `${url}/pair/${code}` } }),
    /** Plays sources, by content id, in a loop, beneath levels that each have a `source`. It gives the revision. */
    play(sources, { rotation = null, durationMs = 0, anchorMs = 0, version = 1, volume, sound, above = [] } = {}) {
      const entries = Object.keys(sources).map((contentId) => ({ item: { contentId, durationMs } }));
      const playlist = Object.keys(sources).join();
      const levels = [{ kind: "default", id: "dsp_1", playlist }];
      const stack = { timeZone: "UTC", levels, playlists: { [playlist]: { anchorMs, sound, entries } } };
      const contents = Object.fromEntries(Object.entries(sources).map(([id, source]) => [id, { version, source }]));
      for (const { source, ...level } of [...above].reverse()) {
        levels.unshift({ id: level.kind, playlist: level.kind, ...level });
        stack.playlists[level.kind] = { entries: [{ item: { contentId: level.kind, durationMs: 0 } }] };
        contents[level.kind] = { version, source };
      }
      return become({ program: { rotation, volume, stack, contents } });
    },
    /** Queues a command, and gives its id. */
    command(kind, { id = `cmd_${++serial}`, ...fields } = {}) {
      commands.push({ id, kind, ...fields });
      wake();
      return id;
    },
    /** Waits for a new command to end, and gives its error or null. */
    obeys: async (kind, fields) => (await mock.result(mock.command(kind, fields))).error,
    /** Waits until the latest check-in passes a test, and gives it. */
    reports: (what, test) => until(what, () => test(mock.checkIns.at(-1)) && mock.checkIns.at(-1), { everyMs: 5 }),
    /** Waits until the screen says that it shows a revision. */
    shows: (revision) => mock.reports(`${revision} on screen`, ({ showing }) => showing?.revision === revision),
    /** Waits for a command's result. */
    result: (id) => until(`${id} to end`, () => mock.checkIns.flatMap((c) => c.results).find((r) => r.id === id)),
    /** Asks for a screenshot, and waits for it. */
    screenshot() {
      const id = mock.command("screenshot");
      return until("a screenshot", () => mock.captures.find(({ commandId }) => commandId === id), { everyMs: 5 });
    },
    async stop() {
      if (!server.listening) return;
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
  mock.unpair("K7MQ2X");
  return mock;
}
