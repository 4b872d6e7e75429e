// An app that is given only a server's address: the official SDK, with a loopback callback and nothing stored.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { UnauthorizedError } from '@modelcontextprotocol/sdk/client/auth.js';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

/** A server on a free loopback port, which ends with the test. Gives its address. */
export async function listen(t, handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export async function connect(t, address, authProvider) {
  const client = new Client({ name: 'oauth-test', version: '1.0.0' });
  t.after(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL(address), { authProvider }));
  return client;
}

/** Calls a tool, and gives the JSON of its answer or its failure. */
export async function call(client, name, input = {}) {
  return JSON.parse((await client.callTool({ name, arguments: input })).content[0].text);
}

/** Is refused, and gives the address of the consent page, and a way to go on once the browser has come back. */
export async function beginConnecting(t, address, redirectUrl) {
  const kept = {};
  const provider = {
    redirectUrl,
    clientMetadata: { client_name: 'Sign Helper', redirect_uris: [redirectUrl], token_endpoint_auth_method: 'none' },
    state: () => 'the state',
    clientInformation: () => kept.client,
    saveClientInformation: client => (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: tokens => (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: verifier => (kept.verifier = verifier),
    redirectToAuthorization: url => (kept.consentUrl = url.href),
    invalidateCredentials: () => delete kept.tokens,
  };
  const transport = new StreamableHTTPClientTransport(new URL(address), { authProvider: provider });
  await assert.rejects(new Client({ name: 'oauth-test', version: '1.0.0' }).connect(transport), UnauthorizedError);

  async function finish(returned) {
    const answer = new URL(returned).searchParams;
    assert.deepEqual([answer.get('state'), `${answer.get('iss')}/mcp`], ['the state', address]);
    await transport.finishAuth(answer.get('code'));
    return connect(t, address, provider);
  }
  return { consentUrl: kept.consentUrl, kept, finish };
}
