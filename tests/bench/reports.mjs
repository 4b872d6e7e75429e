// How long reports take with 20,000 displays and 90 days of plays and outages.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startServer } from '../support/server.mjs';
import { median, ms, printTable, progress, quantile } from './report.mjs';

const SAMPLES = 20;
const id = (prefix, number) => prefix + String(number).padStart(30 - prefix.length, '0');
const FROM = `from=${new Date(Date.now() - 89 * 86_400_000).toISOString().slice(0, 10)}`;
const [SITE, REGION, CONTENT] = [`locationId=${id('loc_', 7)}`, `locationId=${id('loc_R', 7)}`, `contentId=${id('scn_', 7)}`];
const PLAYS = `/v1/reports/plays?${FROM}`;

const REPORTS = [
  ['Plays by content', 20_000, PLAYS],
  ['Plays by day', 20_000, `${PLAYS}&groupBy=day`],
  ['Plays by hour, for a week', 20_000, '/v1/reports/plays?groupBy=hour'],
  ['Plays by display', 20_000, `${PLAYS}&groupBy=display`],
  ['Plays of one content by display', 20_000, `${PLAYS}&groupBy=display&${CONTENT}`],
  ['Plays by display and content', 20_000, `${PLAYS}&groupBy=display_and_content`],
  ['Plays by content', 10, `${PLAYS}&${SITE}`],
  ['Plays by content', 1000, `${PLAYS}&${REGION}`],
  ['Plays by day', 1000, `${PLAYS}&${REGION}&groupBy=day`],
  ['Plays by content', 10_000, `${PLAYS}&tag=half`],
  ['Uptime', 20_000, `/v1/reports/uptime?${FROM}`],
  ['Uptime, for a week', 20_000, '/v1/reports/uptime'],
  ['Uptime', 1000, `/v1/reports/uptime?${FROM}&${REGION}`],
  ['Outages', 20_000, '/v1/outages'],
  ['Outages', 1000, `/v1/outages?${REGION}`],
  ['A diagnosis', 1, `/v1/displays/${id('dsp_', 7)}`],
];

/** The processor time that a process has used, in milliseconds. */
function busyMs(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

export async function measure(server, samples = SAMPLES) {
  const rows = [];
  for (const [name, displays, path] of REPORTS) {
    await server.call('GET', path);
    const [times, before] = [[], busyMs(server.process.pid)];
    for (let sample = 0; sample < samples; sample++) {
      const startedAt = performance.now();
      await server.call('GET', path);
      times.push(performance.now() - startedAt);
    }
    const busy = (busyMs(server.process.pid) - before) / samples;
    rows.push([name, displays.toLocaleString('en'), ms(busy), ms(median(times)), ms(quantile(times, 0.95))]);
  }
  printTable([['Report', 'Displays', 'Processor time', 'Median', 'p95'], ...rows]);
}

export async function reports({ defer }) {
  const server = await startServer();
  defer(() => server.close());
  await server.stop();
  progress('Making up 90 days of history');
  const input = readFileSync(new URL('history.sql', import.meta.url));
  execFileSync('sqlite3', ['-bail', join(server.data, 'placard.db')], { input });
  await server.start();
  await measure(server);
}
