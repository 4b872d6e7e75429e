// The MCP Inspector's command line, as an outside judge of schemas and as a client of both eras.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { startServer } from '../support/server.mjs';
import { runChecker } from './rig.mjs';

let server;
before(async () => (server = await startServer()));
after(() => server.close());

/** What a run prints. It must succeed, and complain of nothing. */
async function inspect(...args) {
  const connection = [`${server.url}/mcp`, '--header', `Authorization: Bearer ${server.key}`, '--connect-timeout', '120000'];
  const { code, stdout, stderr } = await runChecker('mcp-inspector', ['--cli', ...connection, '--format', 'json', ...args], server.data);
  assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
  return JSON.parse(stdout);
}

for (const era of ['legacy', 'modern']) {
  test(`the Inspector, ${era}, finds every tool's schema portable and reads a resource`, async () => {
    const { result, ...findings } = await inspect('--protocol-era', era, '--method', 'tools/list', '--strict');
    assert.deepEqual(findings, {});
    assert.ok(result.tools.some(({ name }) => name === 'api_write'));

    const read = await inspect('--protocol-era', era, '--method', 'resources/read', '--uri', 'placard://emergency-templates');
    assert.ok(JSON.parse(read.result.contents[0].text).total > 0);
  });
}

test('the Inspector finds the card behind a tool', async () => {
  const { appInfo } = await inspect('--method', 'tools/call', '--tool-name', 'get_display', '--app-info');
  assert.deepEqual([appInfo.resourceUri, appInfo.resourceMimeType], ['ui://placard/card', 'text/html;profile=mcp-app']);
});
