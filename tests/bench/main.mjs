// Runs the benchmarks that are named, or all, and prints their figures as Markdown.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { chromiumPath } from '../support/browser.mjs';
import { repository } from '../support/server.mjs';
import { control } from './control.mjs';
import { fleet } from './fleet.mjs';
import { player } from './player.mjs';
import { previews } from './previews.mjs';
import { printTable } from './report.mjs';
import { reports } from './reports.mjs';

const BENCHMARKS = { previews, player, control, fleet, reports };

function printMachine() {
  const version = (program, flag) => /\d+(\.\d+)+/.exec(execFileSync(program, [flag], { stdio: 'pipe' }))?.[0];
  const takumi = JSON.parse(readFileSync(join(repository, 'node_modules/@takumi-rs/core/package.json'))).version;
  const peers = `Takumi ${takumi}, Chromium ${version(chromiumPath(), '--version')}, mpv ${version('mpv', '--version')}`;
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const gpu = existsSync('/dev/dri') ? 'a GPU' : 'no GPU';
  console.log('### Machine\n');
  printTable(
    [
      ['Part', 'In this run'],
      ['Hardware', `${availableParallelism()} cores of ${cpus()[0].model.trim()}, ${memory}, ${gpu}`],
      ['System', /^PRETTY_NAME="(.*)"/m.exec(readFileSync('/etc/os-release', 'utf8'))?.[1]],
      ['Peers', `${peers}, FFmpeg ${version('ffmpeg', '-version')}`],
      ['Load average at the start', loadavg()[0].toFixed(1)],
    ],
    2,
  );
}

/** Runs a benchmark with a folder of its own. What it passes to `defer` runs at its end, the last first. */
async function run(name) {
  const folder = mkdtempSync(join(tmpdir(), 'placard-bench-'));
  const endings = [() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 })];
  console.log(`### ${name[0].toUpperCase()}${name.slice(1)}\n`);
  try {
    await BENCHMARKS[name]({ folder, defer: ending => endings.unshift(ending) });
  } finally {
    for (const ending of endings) await ending();
  }
}

const named = process.argv.slice(2);
printMachine();
for (const name of Object.keys(BENCHMARKS)) {
  if (named.length === 0 || named.includes(name)) await run(name);
}
