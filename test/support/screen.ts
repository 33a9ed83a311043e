// Tests that read as the user's screen. A comment line of carets marks the line above it:
//
//   apiVersion: kubeflow.org/v1beta1
//   #           ^^^^^^^^^^^^^^^^^^^^ kind-not-served
//
// The code may be followed by `warning` or `info` (else it is an error), and by `: part of the message`.
// Where the carets touch the `#`, as in `#^^^`, it counts as one of them; `#<` marks its column alone.
import { expect } from 'vitest';
import { splitApiVersion } from '../../src/model/target/discovery';
import { withRoot } from '../../src/model/object';
import { findingOf } from '../../src/model/findings/placing';
import { PlacedDocument } from '../../src/sources/plain/placed-document';
import { TextOrigin } from '../../src/sources/plain/text-origin';
import { parseYaml } from '../../src/yaml/parse/parse';
import { applyTextEdits, Lines } from '../../src/yaml/text';

const URI = 'file:///object.yaml';
const MARK = /^( *)#( *)(\^+|<) +([a-z-]+)(?: (error|warning|info))?(?:: (.*))?$/;

/** Takes off a template literal's first line break and common indentation, and ends it with one line break. */
export function dedent(text) {
  const lines = text.replace(/^\n/, '').trimEnd().split('\n');
  const indent = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/[^ ]/)));
  return `${lines.map((line) => line.slice(indent)).join('\n')}\n`;
}

/** The object in the first document of the text that has content. */
export function objectOf(text, { partial = false, template = false } = {}) {
  const { document } = parseYaml(dedent(text), { template }).documents.find(({ document }) => document.root);
  const placed = new PlacedDocument({ uri: URI, file: 'object.yaml' }, document, { line: 0, character: 0 });
  return withRoot(
    { partial, templated: document.templated, origin: new TextOrigin(placed, document.root) },
    document.root,
  );
}

/** What the rule finds in the text, placed by its origin. */
export function findingsOf(rule, target, text, options = {}) {
  const object = objectOf(text, options);
  return rule(object, target).map((problem) => findingOf(object, problem));
}

export function applyFix(text, fix) {
  return applyTextEdits(text, fix.edits[URI] ?? []);
}

/**
 * The target of a live context `prod`. Kinds, and the keys of `schemas` and `deprecations`, are written `apps/v1
 * Deployment`; a kind may also be an object that overrides fields of its ServedKind. `discovery: null` is a cluster not
 * yet known.
 */
export function targetOf({
  kinds = [],
  schemas = {},
  deprecations = {},
  definitions = [],
  workspaceDefinitions = [],
  unknown = [],
  basis = { source: 'live', context: 'prod' },
  discovery = { basis, unknown, kinds: kinds.map(servedKind) },
} = {}) {
  const among = (all) => (group, kind) => all.find((one) => one.group === group && one.kind === kind);
  return {
    discovery: discovery ?? undefined,
    schemaOf: (apiVersion, kind) => schemas[`${apiVersion} ${kind}`],
    deprecationOf: (apiVersion, kind) => deprecations[`${apiVersion} ${kind}`],
    definitionOf: among(definitions),
    workspaceDefinitionOf: among(workspaceDefinitions),
  };
}

function servedKind(given) {
  const [apiVersion, kind] = typeof given === 'string' ? given.split(' ') : [given.apiVersion, given.kind];
  return {
    apiVersion,
    kind,
    group: splitApiVersion(apiVersion).group,
    resource: `${kind.toLowerCase().replace(/s$/, 'se').replace(/cy$/, 'cie')}s`,
    namespaced: true,
    verbs: ['create', 'delete', 'get', 'list', 'patch', 'update', 'watch'],
    subresources: [],
    shortNames: [],
    ...(typeof given === 'object' && given),
  };
}

/**
 * The rule finds exactly what the carets mark. Of a span of several lines, the first is marked. Returns the findings.
 */
export function expectProblems(rule, target, screen, options = {}) {
  const { text, marks } = readScreen(screen);
  const problems = findingsOf(rule, target, text, options);
  const lines = new Lines(objectOf(text, options).origin.placed.document.text);
  const found = problems.map(({ range: { start, end }, code, severity, message }) => {
    const last = end.line === start.line ? end.character : lines.textOf(start.line).length;
    return {
      line: start.line,
      from: start.character,
      to: Math.max(last, start.character + 1),
      code,
      severity,
      message,
    };
  });
  const inOrder = (all) => all.toSorted((a, b) => a.line - b.line || a.from - b.from || a.code.localeCompare(b.code));
  expect(inOrder(found)).toEqual(inOrder(marks));
  return problems;
}

/**
 * The first fix, or the first whose title holds `title`, turns `before` into `after`, and is not offered again there.
 * Carets in `before` are checked too. Returns the fix.
 */
export function expectFix(rule, target, { before, after, title = '', ...options }) {
  const { text, marks } = readScreen(before);
  if (marks.length > 0) expectProblems(rule, target, before, options);
  const fixesIn = (source) => findingsOf(rule, target, source, options).flatMap(({ fixes = [] }) => fixes);
  const fix = fixesIn(text).find((one) => one.title.includes(title));
  expect(fix, `a fix titled "${title}"`).toBeDefined();

  const fixed = applyFix(objectOf(text, options).origin.placed.document.text, fix);
  expect(fixed).toBe(dedent(after));
  const offers = (source) => fixesIn(source).filter((one) => one.title === fix.title).length;
  expect(offers(fixed), 'how often the fix is offered afterwards').toBeLessThan(offers(text));
  return fix;
}

function readScreen(screen) {
  const lines = [];
  const marks = [];
  for (const line of dedent(screen).split('\n')) {
    const [, indent, gap, carets, code, severity = 'error', message = ''] = MARK.exec(line) ?? [];
    if (!code) {
      lines.push(line);
      continue;
    }
    const from = indent.length + (gap ? 1 + gap.length : 0);
    const to = indent.length + 1 + gap.length + (carets === '<' ? 0 : carets.length);
    marks.push({ line: lines.length - 1, from, to, code, severity, message: expect.stringContaining(message) });
  }
  return { text: lines.join('\n'), marks };
}
