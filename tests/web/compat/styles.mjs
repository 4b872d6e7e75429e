// Finds what the oldest supported browser lacks in a style sheet. A name that the data does not know counts as lacking.
import { parse, walk } from 'css-tree';
import { child, compat, descendant, isSupported } from './data.mjs';

/** The data lists only newer units by name, so the older ones are listed here. */
const UNITS = 'px em rem ex ch vw vh vmin vmax cm mm in pt pc deg rad grad turn s ms dpi dpcm dppx'.split(' ');
/** Older names that the data files under the newer. */
const ALIASES = { rgba: 'rgb', hsla: 'hsl' };

/** One line for each offence in a style sheet. */
export function styleOffences(name, text) {
  const offences = [];
  const report = (line, what) => offences.push(`${name}:${line}: ${what}`);
  const onParseError = error => report(error.line, `syntax: ${error.message}`);
  walk(parse(text, { positions: true, parseCustomProperty: true, onParseError }), function (node) {
    const what = offence(node, this);
    if (what) report(node.loc.start.line, what);
  });
  return offences;
}

function offence(node, { declaration, rule }) {
  const { css } = compat;
  const unless = (isFine, what) => (isFine ? undefined : what);
  switch (node.type) {
    case 'Declaration':
      return unless(node.property.startsWith('--') || has(css.properties, node.property), node.property);
    case 'Identifier':
      return unless(isKeywordSupported(declaration?.property, node.name), `${declaration?.property}: ${node.name}`);
    case 'Function':
      return unless(isFunctionSupported(node, declaration?.property), `${node.name}()`);
    case 'Dimension':
      return unless(UNITS.includes(node.unit.toLowerCase()), `the unit ${node.unit}`);
    case 'Hash':
      return unless([3, 6].includes(node.value.length), `#${node.value}`);
    case 'PseudoClassSelector':
    case 'PseudoElementSelector':
      return unless(has(css.selectors, node.name), `:${node.name}`);
    case 'Atrule':
      return unless(has(css['at-rules'], node.name), `@${node.name}`);
    case 'Feature':
      return unless(has(css['at-rules'].media, node.name.replace(/^(min|max)-/, '')), `@media (${node.name})`);
    case 'FeatureRange':
      return 'a range in @media';
    case 'Rule':
      return unless(!rule, 'a nested rule');
    default:
      return undefined;
  }
}

function has(features, name) {
  const plain = child(features, name);
  const prefixed = name.startsWith('-webkit-') && child(features, name.slice('-webkit-'.length));
  return Boolean((plain && isSupported(plain)) || (prefixed && isSupported(prefixed, '-webkit-')));
}

/** Most keywords are as old as their property and have no entry. */
function isKeywordSupported(property, keyword) {
  const homes = [child(compat.css.properties, property), compat.css.types.global_keywords];
  const feature = homes.map(home => child(home, keyword)).find(Boolean);
  return !feature || isSupported(feature);
}

function isFunctionSupported(node, property) {
  const name = child(ALIASES, node.name) ?? node.name;
  const feature = child(child(compat.css.properties, property), name) ?? descendant(compat.css.types, key => key === name);
  const hasCommas = node.children.some(part => part.value === ',');
  // Colours with spaces between their channels came with Chromium 65.
  return feature && isSupported(feature) && (hasCommas || !Object.values(ALIASES).includes(name));
}
