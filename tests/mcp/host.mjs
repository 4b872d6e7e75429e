// A small MCP Apps host: the official bridge, talking to a card in a sandboxed frame of a real browser.
import { AppBridge } from './clients/bridge.mjs';

/** What a host must impose on a card that declares no domains. */
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; media-src data:";
const PAGE = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}">
  <body style="margin: 0"><iframe sandbox="allow-scripts" style="display: block; width: 100%; height: 40px; border: 0"></iframe>`;

/** Calls a tool with an SDK client, and shows its card as a host would. `complaints` gathers all that goes wrong. */
export async function showCard(browser, client, name, input, { relaysCalls = true, width = 640, ...hostContext } = {}) {
  const tool = (await client.listTools()).tools.find(tool => tool.name === name);
  const [{ text: html }] = (await client.readResource({ uri: tool._meta.ui.resourceUri })).contents;
  const page = await browser.newPage({ viewport: { width, height: 900 } });
  const [complaints, calls] = [[], []];
  page.on('pageerror', error => complaints.push(error.message));
  page.on('console', message => message.type() === 'error' && complaints.push(message.text()));

  const bridge = new AppBridge(null, { name: 'host', version: '1' }, relaysCalls ? { serverTools: {} } : {}, { hostContext });
  // A call may still be under way when its test closes the page.
  const inPage = (work, argument) => page.evaluate(work, argument).catch(error => page.isClosed() || complaints.push(error.message));
  bridge.onerror = error => complaints.push(error.message);
  bridge.oncalltool = call => (calls.push(call.name), client.callTool(call));
  bridge.onsizechange = ({ height }) => inPage(px => (document.querySelector('iframe').style.height = `${px}px`), height);
  const initialized = new Promise(resolve => (bridge.oninitialized = resolve));
  const transport = { start: async () => {}, close: async () => {}, send: message => inPage(sent => frames[0].postMessage(sent, '*'), message) };
  await bridge.connect(transport);

  await page.exposeFunction('toHost', message => transport.onmessage(message));
  await page.setContent(PAGE);
  await page.evaluate(html => {
    addEventListener('message', ({ data }) => window.toHost(data));
    document.querySelector('iframe').srcdoc = html;
  }, html);
  await initialized;
  await bridge.sendToolInput({ arguments: input });
  await bridge.sendToolResult(await client.callTool({ name, arguments: input }));
  return { page, frame: page.frameLocator('iframe'), bridge, html, calls, complaints };
}
