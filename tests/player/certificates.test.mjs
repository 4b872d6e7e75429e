// HTTPS on a machine whose clock is behind.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { test } from "node:test";
import { rig, wrongClock } from "./rig.mjs";

const DAY_MS = 86_400_000;

/** A key and a certificate for 30 days, issued at an offset from now. */
function issue(folder, name, offset, ...more) {
  const [key, cert] = ["key", "pem"].map((ending) => join(folder, `${name}.${ending}`));
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 -subj /CN=${name}`.split(" ");
  const env = { ...process.env, ...wrongClock(offset) };
  execFileSync("openssl", [...request, "-keyout", key, "-out", cert, ...more], { env, stdio: "pipe" });
  return { key, cert };
}

const CASES = [
  ["is accepted before its start by a player that knows its clock is behind", {}, /answered 418/],
  ["is refused before its start by any other", { issued: "+5d", clock: "+0d" }, /not valid yet/],
  ["is refused after its end, which the machine's clock has yet to reach", { issued: "-130d" }, /expired/],
  ["is refused for another name", { name: "DNS:signs.example" }, /not valid for name/],
  ["is refused from an unknown authority", { isTrusted: false }, /UnknownIssuer/],
];

for (const [what, { issued = "-1d", clock = "-120d", name = "IP:127.0.0.1", isTrusted = true }, verdict] of CASES) {
  test(`a certificate ${what}`, async (t) => {
    const { folder, state, start } = await rig(t);
    const [authority, other] = ["authority", "other"].map((name) => issue(folder, name, issued));
    const extensions = ["-addext", `subjectAltName=${name}`, "-addext", "basicConstraints=CA:FALSE"];
    const { key, cert } = issue(folder, "server", issued, "-CA", authority.cert, "-CAkey", authority.key, ...extensions);
    const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (_, out) => out.writeHead(418).end());
    t.after(() => (server.close(), server.closeAllConnections()));
    await once(server.listen(0, "127.0.0.1"), "listening");

    mkdirSync(state);
    writeFileSync(join(state, "time.json"), JSON.stringify({ timeMs: Date.now() - 60 * DAY_MS }));
    const env = { ...wrongClock(clock), SSL_CERT_FILE: (isTrusted ? authority : other).cert };
    const player = start({ server: `https://127.0.0.1:${server.address().port}`, env });
    assert.match((await player.logged(/cannot check in.*\n/))[0], verdict);
  });
}
