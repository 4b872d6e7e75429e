// Runs the MCP project's own checkers, which are installed in `clients` and need a newer Node than these tests.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { repository } from '../support/server.mjs';

/** $MCP_NODE, else the one that `tests/run` has installed, else this one. */
const node = process.env.MCP_NODE ?? [join(repository, 'target/node/bin/node'), process.execPath].find(existsSync);

/** The exit code and output of a checker. It keeps its files in `home`. */
export function runChecker(name, args, home) {
  const script = join(repository, 'tests/mcp/clients/node_modules/.bin', name);
  const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home }, maxBuffer: 64 << 20, timeout: 600_000 };
  return new Promise(resolve => {
    execFile(node, [script, ...args], options, (error, stdout, stderr) => resolve({ code: error ? error.code : 0, stdout, stderr }));
  });
}

/** A loopback relay to a server that adds the owner's key, for a client that cannot send one. */
export async function startRelay(server) {
  const { hostname, port } = new URL(server.url);
  const listener = createServer((incoming, response) => {
    // Raw headers, since some checks are about their spelling and repetition.
    const headers = [...incoming.rawHeaders, 'authorization', `Bearer ${server.key}`];
    const onward = request({ hostname, port, path: incoming.url, method: incoming.method, headers }, answer => {
      response.writeHead(answer.statusCode, answer.rawHeaders).flushHeaders();
      answer.on('error', () => response.destroy()).pipe(response);
    });
    onward.on('error', () => response.destroy());
    response.on('close', () => onward.destroy());
    incoming.pipe(onward);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${listener.address().port}/mcp`,
    close() {
      listener.close();
      listener.closeAllConnections();
    },
  };
}
