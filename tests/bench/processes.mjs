// The CPU time and memory of a process and all its descendants, from /proc.
import { execFileSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';

const TICK_MS = 1000 / Number(execFileSync('getconf', ['CLK_TCK']));

/** A process's parent, and its CPU time with that of its ended threads and children. Nothing if it has gone. */
function status(pid) {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ').map(Number);
    return [{ pid, parent: fields[1], cpuMs: (fields[11] + fields[12] + fields[13] + fields[14]) * TICK_MS }];
  } catch {
    return [];
  }
}

/** A running process and its descendants. */
export function family(pid) {
  const all = readdirSync('/proc').map(Number).filter(Number.isInteger).flatMap(status);
  const members = all.filter(process => process.pid === pid);
  if (members.length === 0) throw new Error(`The process ${pid} ended while it was being measured.`);
  for (const member of members) members.push(...all.filter(process => process.parent === member.pid));
  return members;
}

/** The CPU time that a family has used so far. */
export const cpuMs = members => members.flatMap(({ pid }) => status(pid)).reduce((sum, { cpuMs }) => sum + cpuMs, 0);

/** The proportional set size in bytes: a page that several processes share is split between them. */
export async function pss(members) {
  let kibibytes = 0;
  for (const { pid } of members) {
    const summary = await readFile(`/proc/${pid}/smaps_rollup`, 'utf8').catch(() => '');
    kibibytes += Number(/^Pss:\s+(\d+)/m.exec(summary)?.[1] ?? 0);
  }
  return kibibytes * 1024;
}
