// The web display uses nothing that Chromium 53 lacks, and the check that says so can fail.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scriptOffences } from './compat/script.mjs';
import { styleOffences } from './compat/styles.mjs';
import { sources } from './sources.mjs';

test('the script, the service worker and the styles run on Chromium 53', () => {
  assert.deepEqual(scriptOffences(sources('script', '.js'), 'dom'), []);
  assert.deepEqual(scriptOffences(sources('worker', '.js'), 'webworker'), []);
  assert.deepEqual([...sources('.', '.css')].flatMap(([name, text]) => styleOffences(name, text)), []);
});

/** Checks each sample as a file of its own, and asserts that its one offence is the expected one. */
function assertRefused(samples, host) {
  const files = new Map(samples.map(([text], index) => [`/sample-${index}.js`, `{ ${text} }`]));
  const offences = scriptOffences(files, host);
  samples.forEach(([text, expected], index) => {
    const found = offences.filter(line => line.startsWith(`/sample-${index}.js:`));
    assert.ok(found.some(line => line.includes(`: ${expected}`)), `${text} gave ${JSON.stringify(found)}`);
  });
}

test('newer syntax is refused', () => {
  const samples = [
    'async function f() {}',
    'const a = { ...{} };',
    'const a = document?.body;',
    'const a = null ?? 1;',
    'try {} catch {}',
    'class A { field = 1; }',
    'Math.max(1, 2,);',
    'import("a");',
    'const a = /(?<name>.)/;',
    'const a = /./s;',
    'const a = 1_000;',
  ];
  assertRefused(samples.map(text => [text, 'syntax']), 'dom');
});

test('newer built-ins and DOM interfaces are refused, instance members included', () => {
  const samples = [
    ['Object.values({});', 'values'],
    ['Object["entries"]({});', 'entries'],
    ['"1".padStart(2);', 'padStart'],
    ['[[1]].flat();', 'flat'],
    ['new Uint8Array(1).at(0);', 'at'],
    ['new Map().keys().toArray();', 'toArray'],
    ['Promise.resolve().finally(() => 1);', 'finally'],
    ['const { allSettled } = Promise;', 'allSettled'],
    ['globalThis;', 'globalThis'],
    ['new AbortController();', 'AbortController'],
    ['new window.ResizeObserver(() => 1);', 'ResizeObserver'],
    ['new EventTarget();', 'new EventTarget'],
    ['queueMicrotask(() => 1);', 'queueMicrotask'],
    ['URL.canParse("a");', 'canParse'],
    ['document.body.append("a");', 'append'],
    ['document.querySelector("a").replaceChildren();', 'replaceChildren'],
    ['document.body.style.aspectRatio = "1";', 'aspectRatio'],
    ['document.body.addEventListener("pointerdown", () => 1);', 'the pointerdown event'],
    ['document.addEventListener("click", () => 1, { once: true });', 'the option once'],
    ['new Blob().arrayBuffer();', 'arrayBuffer'],
    ['new Image().decode();', 'decode'],
    ['navigator.wakeLock.request();', 'wakeLock'],
    ['if ("wakeLock" in navigator) new Image().decode();', 'decode'],
    ['if ("wakeLock" in navigator) {} else navigator.wakeLock;', 'wakeLock'],
    ['JSON.parse("[]").flat();', 'flat is taken from a value with no type'],
  ];
  assertRefused(samples, 'dom');
  assertRefused([['addEventListener("fetch", e => /** @type {FetchEvent} */ (e).preloadResponse);', 'preloadResponse']], 'webworker');
});

test('what Chromium 53 has is accepted, and so is a guarded newer member', () => {
  const text = `[2 ** 3].includes(8); new Map().values(); document.body.remove();
    if ('wakeLock' in navigator) navigator.wakeLock.request('screen');`;
  assert.deepEqual(scriptOffences(new Map([['/sample.js', text]]), 'dom'), []);
});

test('newer CSS is refused', () => {
  const samples = [
    ['a { display: grid }', 'display: grid'],
    ['a { position: sticky }', 'position: sticky'],
    ['a { inset: 0 }', 'inset'],
    ['a { gap: 1px }', 'gap'],
    ['a { aspect-ratio: 1 }', 'aspect-ratio'],
    ['a { user-select: none }', 'user-select'],
    ['a { width: min(1px, 2px) }', 'min()'],
    ['a { height: 100dvh }', 'the unit dvh'],
    ['a { color: #0008 }', '#0008'],
    ['a { color: rgb(0 0 0 / 50%) }', 'rgb()'],
    ['a { background: conic-gradient(red, blue) }', 'conic-gradient()'],
    ['a:is(b) { top: 0 }', ':is'],
    ['a { & b { top: 0 } }', 'a nested rule'],
    ['@layer a;', '@layer'],
    ['@media (prefers-color-scheme: dark) { a { top: 0 } }', '@media (prefers-color-scheme)'],
    ['@media (width > 1px) { a { top: 0 } }', 'a range in @media'],
  ];
  for (const [text, expected] of samples) assert.deepEqual(styleOffences('a.css', text), [`a.css:1: ${expected}`]);
});
