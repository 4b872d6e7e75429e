// A pretended machine under a real player: a TV on a CEC adapter, a boot id, a disk, and a reboot command that only keeps count.

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, readlinkSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { until } from "../support/wait.mjs";

/** Make it after the players' rig, so that it ends after them. */
export function fakeMachine(t, { tv = "standby", hasAdapter = true } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "placard-machine-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const path = (name) => join(folder, name);
  const lines = (name) => readFileSync(path(name), "utf8").split("\n").filter(Boolean);
  execFileSync("cc", ["-shared", "-fPIC", "-o", path("machine.so"), fileURLToPath(new URL("machine.c", import.meta.url))]);
  for (const name of ["bus", "reboots"]) writeFileSync(path(name), "");

  const machine = {
    env: {
      LD_PRELOAD: path("machine.so"),
      FAKE_MACHINE: folder,
      PLACARD_CEC: path("cec0"),
      PLACARD_REBOOT_COMMAND: `${path("reboot")} now`,
    },
    plugInAdapter: () => writeFileSync(path("cec0"), ""),
    /** Every frame that the player has sent, in hexadecimal. */
    frames: () => lines("bus"),
    /** Sets the TV's state, as its remote or a fault would. */
    setTv(state) {
      symlinkSync(state, path("tv.set"));
      renameSync(path("tv.set"), path("tv"));
    },
    tvTurns: (state) => until(`the TV to turn ${state}`, () => readlinkSync(path("tv")) === state, { everyMs: 5 }),
    /** Has the reboot command end with some shell text. */
    onReboot: (text) => writeFileSync(path("reboot"), `#!/bin/sh\necho "$1" >> ${path("reboots")}\n${text}\n`, { mode: 0o755 }),
    /** The argument of each call of that command. */
    reboots: () => lines("reboots"),
    fillDisk: () => writeFileSync(path("full"), ""),
    freeDisk: () => rmSync(path("full")),
    boot: () => writeFileSync(path("boot_id"), `${randomUUID()}\n`),
  };
  machine.setTv(tv);
  machine.boot();
  machine.onReboot("");
  if (hasAdapter) machine.plugInAdapter();
  return machine;
}
