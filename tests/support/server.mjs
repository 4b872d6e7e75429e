// Starts the real `placard serve` on a free loopback port, and calls its REST API.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

/** The root of the repository. */
export const repository = fileURLToPath(new URL('../..', import.meta.url));

/** The path of a built program: in $PLACARD_BIN_DIR, else in target/debug. */
export function binary(name) {
  return resolve(repository, process.env.PLACARD_BIN_DIR ?? 'target/debug', name);
}

/** The first match of `pattern` in a line that a child prints. Rejects, with its errors, if it ends first. */
export function printed(child, pattern) {
  let errors = '';
  child.stderr?.on('data', text => (errors += text));
  return new Promise((resolve, reject) => {
    createInterface({ input: child.stdout }).on('line', line => {
      const match = pattern.exec(line);
      if (match) resolve(match);
    });
    child.on('error', reject);
    child.on('close', code => reject(new Error(`${child.spawnfile} ended with ${code} before ${pattern}:\n${errors}`)));
  });
}

/** Ends a child process and waits until it has gone. */
export async function end(child, signal = 'SIGTERM') {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
  await once(child, 'exit');
}

/** A server with a data folder of its own. `args` go to `placard serve`, and `wrapper` is a command that runs it. */
export async function startServer({ args = [], wrapper = [] } = {}) {
  const server = new Server(await mkdtemp(join(tmpdir(), 'placard-test-')), args, wrapper);
  await server.start();
  return server;
}

class Server {
  /** Where it listens, with no slash at the end. */
  url = 'http://127.0.0.1:0';
  /** The owner's API key. */
  key;
  /** A promise of the set-up link, which is printed until the owner has a sign-in. */
  setupLink;
  process;

  constructor(data, args, wrapper) {
    this.data = data;
    this.args = args;
    this.wrapper = wrapper;
  }

  /** Starts the process; after `stop`, on the same port and data as before. */
  async start() {
    const args = ['serve', '--data', this.data, '--listen', new URL(this.url).host, ...this.args];
    const [program, ...before] = [...this.wrapper, binary('placard')];
    this.process = spawn(program, [...before, ...args], { stdio: ['ignore', 'pipe', 'pipe'] });
    this.setupLink = printed(this.process, /^Set-up link: (\S+)/).then(([, link]) => link, () => null);
    [, this.url] = await printed(this.process, /^Listening on (http:\S+)/);
    this.key = (await readFile(join(this.data, 'owner.key'), 'utf8')).trim();
  }

  /** Ends the process and keeps its data. */
  stop(signal) {
    return end(this.process, signal);
  }

  /** Ends the process and deletes its data. */
  async close() {
    await this.stop();
    await rm(this.data, { recursive: true, force: true });
  }

  /** The response to a request by the owner. A Buffer is sent as it is, and any other body as JSON. */
  request(method, path, body) {
    const isJson = body !== undefined && !Buffer.isBuffer(body);
    const headers = { authorization: `Bearer ${this.key}`, ...(isJson && { 'content-type': 'application/json' }) };
    return fetch(this.url + path, { method, headers, body: isJson ? JSON.stringify(body) : body });
  }

  /** The answer to a request that must succeed: parsed if it is JSON, else a Buffer. */
  async call(method, path, body) {
    const response = await this.request(method, path, body);
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    const isJson = response.headers.get('content-type')?.includes('json');
    return isJson ? response.json() : Buffer.from(await response.arrayBuffer());
  }
}
