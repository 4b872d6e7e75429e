// Talks to the host, in JSON-RPC over postMessage. The card's scripts are joined into one, and this comes first.

/** @typedef {{type: string, text?: string, data?: string, mimeType?: string}} Block */
/** @typedef {{content?: Block[], isError?: boolean}} ToolResult */
/** @typedef {{theme?: string, locale?: string, timeZone?: string, styles?: {variables?: Record<string, string>}}} HostContext */
/**
 * A tool's JSON, its picture as a data URL, and the words of its failure.
 * @template T
 * @typedef {{data?: T, picture?: string, failure?: string}} Answer
 */

const host = {
  /** @type {HostContext} */
  context: {},
  callsTools: false,
  lastId: 0,
  /** @type {Map<number, (response: {result?: any, error?: {message: string}}) => void>} */
  waiting: new Map(),
};

/** @param {object} message */
function post(message) {
  // A sandboxed page cannot know its host's origin.
  window.parent.postMessage({ jsonrpc: '2.0', ...message }, '*');
}

/**
 * @param {string} method
 * @param {object} params
 * @returns {Promise<{result?: any, error?: {message: string}}>}
 */
function askHost(method, params) {
  const id = ++host.lastId;
  post({ id, method, params });
  return new Promise(resolve => host.waiting.set(id, resolve));
}

/**
 * A result with an image has no `structuredContent`, so the text is what is read.
 * @param {ToolResult} result
 * @returns {Answer<any>}
 */
function unpack({ content = [], isError }) {
  const text = content.find(block => block.type === 'text')?.text ?? '';
  const image = content.find(block => block.type === 'image');
  try {
    const data = JSON.parse(text);
    if (isError) return { failure: `${data.message} ${data.hint}` };
    return { data, picture: image && `data:${image.mimeType};base64,${image.data}` };
  } catch {
    return { failure: text || 'The tool gave no result.' };
  }
}

/**
 * Calls a tool through the host, which holds the credential. The answer is empty in a host that relays no calls.
 * @param {string} name
 * @param {object} input
 * @returns {Promise<Answer<any>>}
 */
async function callTool(name, input) {
  if (!host.callsTools) return {};
  const { result, error } = await askHost('tools/call', { name, arguments: input });
  return error ? { failure: error.message } : unpack(result);
}

/** @param {HostContext} [changed] */
function adopt(changed = {}) {
  Object.assign(host.context, changed);
  const { style } = document.documentElement;
  if (changed.theme) style.colorScheme = changed.theme;
  for (const [name, value] of Object.entries(changed.styles?.variables ?? {})) style.setProperty(name, value);
}

/**
 * Shakes hands, and from then on hands each tool result to `show`, with the arguments of its call.
 * @param {(answer: Answer<any>, input: Record<string, any>) => void} show
 */
async function connectToHost(show) {
  let input = {};
  window.addEventListener('message', ({ source, data }) => {
    if (source !== window.parent || data?.jsonrpc !== '2.0') return;
    const { id, method, params } = data;
    if (method === undefined) {
      host.waiting.get(id)?.(data);
      host.waiting.delete(id);
    } else if (method === 'ui/notifications/tool-input') input = params?.arguments ?? {};
    else if (method === 'ui/notifications/tool-result') show(unpack(params), input);
    else if (method === 'ui/notifications/tool-cancelled') show({ failure: 'The call was cancelled.' }, input);
    else if (method === 'ui/notifications/host-context-changed') adopt(params);
    else if (method === 'ping' || method === 'ui/resource-teardown') post({ id, result: {} });
    else if (id !== undefined) post({ id, error: { code: -32601, message: 'Method not found' } });
  });
  const { result } = await askHost('ui/initialize', {
    protocolVersion: '2026-01-26',
    appInfo: { name: 'placard-card', version: '1' },
    appCapabilities: { availableDisplayModes: ['inline'] },
  });
  host.callsTools = Boolean(result?.hostCapabilities?.serverTools);
  adopt(result?.hostContext);
  post({ method: 'ui/notifications/initialized', params: {} });
  new ResizeObserver(() => {
    const height = Math.ceil(document.body.getBoundingClientRect().height);
    post({ method: 'ui/notifications/size-changed', params: { height } });
  }).observe(document.body);
}
