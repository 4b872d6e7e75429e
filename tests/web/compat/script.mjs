// Finds what the oldest supported browser lacks in a script. TypeScript says which interface each name belongs to.
//
// A newer member may be used where an `if ('member' in object)` guards it.
import { parse } from 'acorn';
import ts from 'typescript';
import { child, compat, descendant, isSupported } from './data.mjs';

/** Chromium 53 has all the syntax of this edition and none of the next. */
const EDITION = 2016;

/** One line for each offence in `sources`, a map from file name to text. `host` is `dom` or `webworker`. */
export function scriptOffences(sources, host) {
  const program = programOf(sources, host);
  return [...sources].flatMap(([name, text]) => {
    try {
      parse(text, { ecmaVersion: EDITION, sourceType: 'script' });
    } catch (error) {
      return [`${name}:${error.loc.line}: syntax: ${error.message}`];
    }
    return new Inspection(program, program.getSourceFile(name)).offences;
  });
}

function programOf(sources, host) {
  const lib = ['esnext', host, `${host}.iterable`].map(name => `lib.${name}.d.ts`);
  const options = { allowJs: true, checkJs: true, strict: true, target: ts.ScriptTarget.ESNext, lib, types: [] };
  const files = ts.createCompilerHost(options, true);
  const readFile = files.readFile;
  files.readFile = name => sources.get(name) ?? readFile(name);
  return ts.createProgram([...sources.keys()], options, files);
}

class Inspection {
  offences = [];

  constructor(program, file) {
    this.program = program;
    this.checker = program.getTypeChecker();
    this.file = file;
    this.visit(file);
  }

  visit(node) {
    if (ts.isPropertyAccessExpression(node)) {
      this.member(node, node.expression, node.name.text);
    } else if (ts.isElementAccessExpression(node) && ts.isStringLiteralLike(node.argumentExpression)) {
      this.member(node, node.expression, node.argumentExpression.text);
    } else if (ts.isBindingElement(node) && ts.isObjectBindingPattern(node.parent)) {
      this.member(node, node.parent, (node.propertyName ?? node.name).getText());
    } else if (ts.isForOfStatement(node) || ts.isSpreadElement(node)) {
      this.require(node, 'iteration', this.lookUp(node.expression, '@@iterator'));
    } else if (ts.isIdentifier(node) && node.parent.name !== node && node.parent.propertyName !== node) {
      this.global(node, node.text, this.checker.getSymbolAtLocation(node));
    }
    ts.forEachChild(node, below => this.visit(below));
  }

  global(node, name, symbol) {
    if (name !== 'globalThis' && !this.isBuiltIn(symbol)) return;
    const homes = [compat.javascript.builtins, compat.api, compat.api.Window, compat.api.WorkerGlobalScope];
    const feature = homes.map(home => child(home, name)).find(Boolean);
    this.require(node, name, { feature });
    if (ts.isNewExpression(node.parent) && node.parent.expression === node) {
      this.require(node, `new ${name}`, { feature: child(feature, name) });
    }
  }

  member(node, object, name) {
    const type = this.checker.getTypeAtLocation(object);
    if (type.flags & ts.TypeFlags.Any) return this.report(node, `${name} is taken from a value with no type`);
    const symbols = this.alternatives(object).map(alternative => alternative.getProperty(name));
    const symbol = symbols.find(symbol => this.isBuiltIn(symbol));
    if (!symbol) return;
    const found = this.lookUp(object, name, symbol);
    if (found.feature) this.require(node, name, found);
    else if (symbol.flags & (ts.SymbolFlags.Variable | ts.SymbolFlags.Function)) this.global(node, name, symbol);

    const call = ts.isCallExpression(node.parent) && node.parent.expression === node ? node.parent : undefined;
    const [first] = call?.arguments ?? [];
    if (name === 'addEventListener' && first && ts.isStringLiteralLike(first)) {
      this.require(node, `the ${first.text} event`, this.lookUp(object, `on${first.text}`));
    }
    const options = (call?.arguments ?? []).filter(ts.isObjectLiteralExpression).flatMap(literal => literal.properties);
    for (const option of found.feature ? options.map(property => property.name.getText()) : []) {
      const feature = descendant(found.feature, key => key === `options_${option}_parameter`);
      this.require(node, `the option ${option}`, { feature, home: found.home });
    }
  }

  /** The types that a value may have, with primitives as their wrappers. */
  alternatives(node) {
    const narrowed = this.checker.getTypeAtLocation(node);
    // TypeScript believes that every browser has every member, and so that a failed `in` test leaves no value at all.
    const symbol = narrowed.flags & ts.TypeFlags.Never && this.checker.getSymbolAtLocation(node);
    const type = this.checker.getNonNullableType(symbol ? this.checker.getTypeOfSymbol(symbol) : narrowed);
    return (type.isUnionOrIntersection() ? type.types : [type]).map(each => this.checker.getApparentType(each));
  }

  /** A member's entry in the data. That lists a mixin's members under each interface, so all ancestors are tried. */
  lookUp(object, name, symbol) {
    const lineage = type => [type.symbol?.name, ...((type.target ?? type).getBaseTypes() ?? []).flatMap(lineage)];
    const declarers = (symbol?.declarations ?? []).map(({ parent }) => (parent.name ?? parent.parent?.name)?.text);
    const owners = [...this.alternatives(object).flatMap(lineage), ...declarers].filter(Boolean);
    if (owners.includes('CSSStyleDeclaration')) {
      const feature = child(compat.css.properties, name.replace(/[A-Z]/g, letter => `-${letter.toLowerCase()}`));
      if (feature) return { feature };
    }
    for (const owner of owners) {
      const bare = owner.replace(/^Readonly|Constructor$/g, '').replace(/^\w+Iterator$|^IteratorObject$/, 'Iterator');
      const homes = [child(compat.javascript.builtins, bare), child(compat.api, bare), child(compat.api, bare.toLowerCase())];
      if (/^(Big)?(Uint|Int|Float)\d+\w*Array$/.test(bare)) homes.push(compat.javascript.builtins.TypedArray);
      for (const home of homes) {
        const keys = [name, `${name}_static`, `${name.replace(/^on/, '')}_event`];
        const feature = keys.map(key => child(home, key)).find(Boolean);
        if (feature) return { feature, home };
      }
    }
    return {};
  }

  isBuiltIn(symbol) {
    return symbol?.declarations?.some(node => this.program.isSourceFileDefaultLibrary(node.getSourceFile()));
  }

  require(node, name, { feature, home }) {
    if (!feature?.__compat || isSupported(feature)) return;
    const guards = guardsOf(node);
    // An interface that the floor lacks altogether can only have come from the member that the guard found.
    if (guards.includes(name) || (guards.length > 0 && home && !isSupported(home))) return;
    this.report(node, name);
  }

  report(node, what) {
    const { line } = this.file.getLineAndCharacterOfPosition(node.getStart());
    this.offences.push(`${this.file.fileName}:${line + 1}: ${what}`);
  }
}

/** The names that an `in` test has found wherever this node runs. */
function guardsOf(node) {
  const found = test => {
    if (!ts.isBinaryExpression(test)) return [];
    if (test.operatorToken.kind === ts.SyntaxKind.AmpersandAmpersandToken) return [test.left, test.right].flatMap(found);
    return test.operatorToken.kind === ts.SyntaxKind.InKeyword && ts.isStringLiteral(test.left) ? [test.left.text] : [];
  };
  const parent = node.parent;
  if (!parent) return [];
  return [...(ts.isIfStatement(parent) && parent.thenStatement === node ? found(parent.expression) : []), ...guardsOf(parent)];
}
