// Lint rules for the web display and for every script under tests/.
import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['target/', 'data/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  {
    // Tests hand functions to a browser, so they see its globals too.
    files: ['**/*.mjs'],
    languageOptions: { globals: { ...globals.browser, ...globals.node } },
  },
  { files: ['server/src/**/*.js'], languageOptions: { globals: globals.browser } },
  {
    // These files are joined into one script and use each other's names, which `npm run types` checks.
    files: ['player/web/**/*.js'],
    languageOptions: { ecmaVersion: 2016, sourceType: 'script' },
    rules: { 'no-undef': 'off', 'no-unused-vars': ['error', { vars: 'local', caughtErrorsIgnorePattern: '^_' }] },
  },
  {
    // So are the MCP card's, and those that prepare a web page for its snapshot.
    files: ['server/src/mcp/card/*.js', 'shared/browser/src/script/*.js'],
    languageOptions: { sourceType: 'script' },
    rules: { 'no-undef': 'off', 'no-unused-vars': ['error', { vars: 'local' }] },
  },
];
