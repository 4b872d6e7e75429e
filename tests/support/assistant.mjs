// An assistant's view of a server: its tools, through the official MCP SDK.
import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { decodePng } from './pictures.mjs';

export async function connectAssistant(server) {
  const client = new Client({ name: 'story', version: '1.0.0' });
  const requestInit = { headers: { authorization: `Bearer ${server.key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${server.url}/mcp`), { requestInit }));
  // From now on the SDK checks each result against its tool's schema.
  await client.listTools();

  /** A tool's result, with its image, if it has one, as `picture`. */
  async function call(name, input = {}) {
    const { isError, content } = await client.callTool({ name, arguments: input });
    const [text, image] = ['text', 'image'].map(type => content.find(block => block.type === type));
    assert.ok(!isError, `${name} failed: ${text.text}`);
    return { ...JSON.parse(text.text), ...(image && { picture: decodePng(Buffer.from(image.data, 'base64')) }) };
  }

  return {
    call,
    /** Previews a change and then confirms it, as an assistant is told to. */
    async change(name, input) {
      assert.equal((await call(name, input)).status, 'preview');
      const { status, result } = await call(name, { ...input, confirm: true });
      assert.equal(status, 'executed');
      return result;
    },
    close: () => client.close(),
  };
}
