// The MCP project's conformance suite, but for what needs its own fixture tools, prompts and resources on the server.
import assert from 'node:assert/strict';
import { readFile, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { startServer } from '../support/server.mjs';
import { runChecker, startRelay } from './rig.mjs';

const NEEDS_FIXTURES =
  /^(tools-call-|prompts-get-|resources-(read|templates-read|subscribe|unsubscribe)|elicitation-|input-required-|json-schema-|http-custom-header-|server-sse-polling)/;
/** Four checks of `server-stateless` are of that kind too. */
const LACKS_FIXTURE = /^Not testable: server does not list the diagnostic tool 'test_/;
const EVERY_REVISION = ['completion-complete', 'dns-rebinding-protection', 'prompts-list', 'resources-list', 'server-sse-multiple-streams', 'tools-list'];
const SCENARIOS = {
  '2025-11-25': [...EVERY_REVISION, 'logging-set-level', 'ping', 'server-initialize', 'server-session-lifecycle'],
  '2026-07-28': [...EVERY_REVISION, 'caching', 'http-header-validation', 'sep-2164-resource-not-found', 'server-stateless'],
};

for (const [revision, scenarios] of Object.entries(SCENARIOS)) {
  test(`the conformance scenarios of ${revision} pass`, async t => {
    const server = await startServer();
    const relay = await startRelay(server);
    t.after(() => (relay.close(), server.close()));
    const results = join(server.data, 'results');
    const options = ['--url', relay.url, '--suite', 'all', '--spec-version', revision, '--timeout', '120000', '--output-dir', results];
    const { stdout, stderr } = await runChecker('conformance', ['server', ...options], server.data);
    assert.match(stdout, /SUMMARY/, stderr);

    const passed = [];
    for (const folder of await readdir(results)) {
      const [, scenario] = /^server-(.+)-\d{4}-\d\d-\d\dT/.exec(folder);
      if (NEEDS_FIXTURES.test(scenario)) continue;
      const checks = JSON.parse(await readFile(join(results, folder, 'checks.json'), 'utf8'));
      const faults = checks.filter(({ status, errorMessage }) => /FAILURE|WARNING/.test(status) && !LACKS_FIXTURE.test(errorMessage));
      assert.deepEqual(faults, [], scenario);
      if (checks.some(({ status }) => status === 'SUCCESS')) passed.push(scenario);
    }
    assert.deepEqual(passed.sort(), scenarios.sort());
  });
}
