// A loopback proxy in front of a server, which notes the files that a screen fetches and can leave them half sent.
import { once } from 'node:events';
import { createServer, request } from 'node:http';

/** While `stalls(body)` says so, a file stops at its middle, until `flow()`. */
export async function startProxy(serverUrl) {
  const stalled = new Map();
  const listener = createServer((incoming, response) => {
    const isFile = incoming.url.includes('/blobs/');
    if (isFile) proxy.fetched.push(incoming.url.split('/').at(-1));
    const onward = request(serverUrl + incoming.url, { method: incoming.method, headers: incoming.headers }, async answer => {
      response.writeHead(answer.statusCode, answer.headers);
      if (!isFile) return answer.on('error', () => response.destroy()).pipe(response);
      const body = Buffer.concat(await answer.toArray().catch(() => []));
      if (!proxy.stalls(body)) return response.end(body);
      response.write(body.subarray(0, body.length >> 1));
      stalled.set(response, body.subarray(body.length >> 1));
    });
    onward.on('error', () => response.destroy());
    response.on('close', () => {
      stalled.delete(response);
      onward.destroy();
    });
    incoming.pipe(onward);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const proxy = {
    /** The hashes of the files that were asked for, in order. */
    fetched: [],
    stalls: () => false,
    /** How many downloads hang now. */
    get stalled() {
      return stalled.size;
    },
    /** An address on the server, by way of the proxy. */
    via: url => url.replace(serverUrl, `http://127.0.0.1:${listener.address().port}`),
    flow() {
      proxy.stalls = () => false;
      stalled.forEach((rest, response) => response.end(rest));
    },
    close() {
      listener.close();
      listener.closeAllConnections();
    },
  };
  return proxy;
}
