// Commands and emergencies from the real server to a real player, and the results back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { upload } from "../support/media.mjs";
import { isNear } from "../support/pictures.mjs";
import { until } from "../support/wait.mjs";
import { fakeMachine } from "./machine.mjs";
import { BLUE, png } from "./scenes.mjs";
import { BLACK, site } from "./site.mjs";

const HOUR_MS = 3_600_000;

async function lobby(t) {
  const set = await site(t);
  const machine = fakeMachine(t);
  const contentId = await upload(set.server, "Blue.png", png(BLUE));
  const own = await set.display({ contentId }, { env: machine.env });
  await own.turns(BLUE);
  const send = async (command, fields) => (await set.post("commands", { target: own.target, command, ...fields })).commandIds[0];
  const ended = (id) =>
    until(`${id} to end`, async () => {
      const record = await set.server.call("GET", `/v1/commands/${id}`);
      return ["done", "failed"].includes(record.state) && record;
    });
  return {
    ...set,
    own,
    machine,
    send,
    ended,
    async does(command, fields) {
      const { state, error } = await ended(await send(command, fields));
      assert.equal(state, "done", `${command}: ${error}`);
    },
    /** Waits until `get_display` says why the screen is off, and what its panel does. */
    reports: (offBy, panel) =>
      until(`${offBy}, ${panel}`, async () => {
        const { power } = await set.server.call("GET", `/v1/displays/${own.id}`);
        return power.offBy === offBy && power.panel === panel;
      }),
  };
}

test("each command has its effect, and the server learns that it is done", async (t) => {
  const { server, own, machine, send, ended, does, reports } = await lobby(t);
  for (const command of ["screenshot", "refresh", "clear_cache"]) await does(command);
  await does("identify", { seconds: 300 });
  await until("the border", () => !isNear(own.screen.pixel(2, 2), BLUE));
  await does("toast", { text: "Closing soon", seconds: 300 });
  await until("the toast", () => isNear(own.screen.pixel(2, 2), BLUE) && own.screen.pixel(320, 334)[2] < 100);

  await does("restart");
  assert.equal(own.player.stderr().match(/drawing with/g).length, 2);
  await does("screen_off");
  await Promise.all([own.turns(BLACK), reports("command", "standby")]);
  const { diagnosis, playing } = await server.call("GET", `/v1/displays/${own.id}`);
  assert.deepEqual([diagnosis.cause, diagnosis.also, playing.contentId], ["switched_off", [], "black"]);
  assert.match(diagnosis.summary, /The last change was by Owner.*Switch off 1 display/);

  const id = await send("reboot");
  await until("the reboot command", () => machine.reboots().length > 0);
  machine.boot();
  await own.reboot(machine.env);
  assert.deepEqual([(await ended(id)).state, machine.reboots().length], ["done", 1]);
  await own.turns(BLACK);
  await does("screen_on");
  await Promise.all([own.turns(BLUE), reports(null, "on")]);
});

test("an emergency and a drill wake a screen that a command or closed hours switched off", async (t) => {
  const { server, post, own, does, reports } = await lobby(t);
  const { templates } = await server.call("GET", "/v1/takeovers");
  async function wakes(offBy, fields) {
    await Promise.all([own.turns(BLACK), reports(offBy, "standby")]);
    const { id } = await post("emergencies", { templateId: templates[0].id, ...fields });
    await Promise.all([until("the emergency", () => !isNear(own.corner(), BLACK)), reports(null, "on")]);
    await post(`takeovers/${id}/end`);
    await Promise.all([own.turns(BLACK), reports(offBy, "standby")]);
  }
  await does("screen_off");
  await wakes("command");
  await does("screen_on");

  const [from, to] = [2, 3].map((hours) => new Date(Date.now() + hours * HOUR_MS).toISOString().slice(11, 19));
  const shop = await post("locations", { name: "Shop", openingHours: [{ from, to }] });
  await server.call("PATCH", `/v1/displays/${own.id}`, { locationId: shop.id });
  await wakes("opening_hours", { drill: true });
});
