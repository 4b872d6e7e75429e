// The official host side of MCP Apps, for the tests outside this package.
export { AppBridge } from '@modelcontextprotocol/ext-apps/app-bridge';
