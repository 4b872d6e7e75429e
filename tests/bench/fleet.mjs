// How long it takes to preview and to change a playlist that thousands of displays use.
import assert from 'node:assert/strict';
import { connectAssistant } from '../support/assistant.mjs';
import { startServer } from '../support/server.mjs';
import { median, ms, printTable, progress, quantile, times } from './report.mjs';
import { publish } from './scenes.mjs';

const DISPLAYS = 5000;
const SITES = 250;
const ZONES = ['America/Chicago', 'America/New_York', 'America/Los_Angeles', 'Europe/Berlin', 'Asia/Tokyo'];
const ITEMS = 20;
const SAMPLES = 20;
const TARGET_MS = 200;
const WAYS = ['default', 'schedule', 'campaign'];
const ALL_DAY = { from: '04:00', to: '04:00' };

/** Displays at sites in several zones. Each is tagged with one of the ways in which it can come to use a playlist. */
async function createFleet(server) {
  const sites = [];
  for (let site = 0; site < SITES; site++) {
    const timeZone = ZONES[site % ZONES.length];
    sites.push((await server.call('POST', '/v1/locations', { name: `Site ${site}`, timeZone })).id);
  }
  for (let number = 0; number < DISPLAYS; number++) {
    const display = { name: `TV ${number}`, locationId: sites[number % SITES], tags: [WAYS[number % WAYS.length]] };
    await server.call('POST', '/v1/web-displays', display);
  }
}

/** Gives a playlist to all displays, or to those with a tag, in one of the ways. */
async function give(server, contentId, way, tag) {
  if (way === 'campaign') {
    const audience = tag ? { tags: [tag] } : { all: true };
    return server.call('POST', '/v1/campaigns', { name: way, contentId, audience, rule: ALL_DAY });
  }
  const schedule = { name: way, entries: [{ contentId, rule: ALL_DAY }] };
  const given = way === 'schedule' ? (await server.call('POST', '/v1/schedules', schedule)).id : contentId;
  return server.call('POST', '/v1/programs', { target: tag ? { tag } : { all: true }, contentId: given });
}

/** Previews and then makes an edit that puts a new item, with a time rule, in the place of the first. */
async function sample(door, playlist) {
  const [{ id, contentId }] = playlist.items;
  const edit = { remove: [id], append: [{ contentId, rule: ALL_DAY }] };
  const startedAt = performance.now();
  const { effect } = await door(playlist.id, edit, false);
  const previewedAt = performance.now();
  const changed = await door(playlist.id, edit, true);
  const endedAt = performance.now();
  assert.deepEqual([effect.displays.count, changed.version], [DISPLAYS, playlist.version + 1]);
  Object.assign(playlist, changed);
  return { preview: previewedAt - startedAt, change: endedAt - previewedAt, both: endedAt - startedAt };
}

export async function fleet(bench) {
  const server = await startServer({ args: ['--credential-rate', '1000000', '--organization-rate', '1000000'] });
  bench.defer(() => server.close());
  progress(`Fleet: creating ${DISPLAYS} displays`);
  await createFleet(server);
  const items = [];
  while (items.length < ITEMS) {
    items.push({ contentId: await publish(server, { canvas: { width: 1920, height: 1080 }, widgets: [] }) });
  }

  const assistant = await connectAssistant(server);
  bench.defer(() => assistant.close());
  // Over MCP a change also records all that it touched, so that a retry takes effect once.
  const doors = {
    REST: (id, edit, confirm) => server.call('PATCH', `/v1/playlists/${id}?dryRun=${!confirm}`, edit),
    async MCP(playlistId, edit, confirm) {
      const answer = await assistant.call('update_playlist', { playlistId, ...edit, confirm });
      return confirm ? answer.result : answer;
    },
  };
  const cases = {
    'As their default': [['default']],
    'Through a schedule': [['schedule']],
    'Through a campaign': [['campaign']],
    'A third in each way': WAYS.map(way => [way, way]),
  };
  const rows = [];
  for (const [name, ways] of Object.entries(cases)) {
    progress(`Fleet: ${name}`);
    const playlist = await server.call('POST', '/v1/playlists', { name, items });
    for (const [way, tag] of ways) await give(server, playlist.id, way, tag);
    for (const [doorName, door] of Object.entries(doors)) {
      const samples = [];
      while (samples.length < SAMPLES) samples.push(await sample(door, playlist));
      const [preview, change, both] = ['preview', 'change', 'both'].map(field => samples.map(taken => taken[field]));
      const p95 = quantile(both, 0.95);
      const figures = [median(preview), median(change), p95].map(ms);
      rows.push([name, doorName, ...figures, `${TARGET_MS} ms`, times(p95 / TARGET_MS)]);
    }
  }
  const head = [`A playlist on ${DISPLAYS.toLocaleString('en')} displays`, 'Door', 'Preview', 'Change'];
  printTable([[...head, 'Both, p95', 'Target', 'p95 / target'], ...rows], 2);
}
