// Tests that read as the user's screen. A comment line of carets marks the line above it:
//
//   apiVersion: kubeflow.org/v1beta1
//   #           ^^^^^^^^^^^^^^^^^^^^ kind-not-served
//
// The code may be followed by `warning` or `info` (else it is an error), and by `: part of the message`.
// Where the carets touch the `#`, as in `#^^^`, it counts as one of them; `#<` marks its column alone.
import { expect } from 'vitest';
import { splitApiVersion } from '../../src/model/discovery';
import { parseYaml } from '../../src/yaml/parse/parse';
import { applySpanEdits, Lines } from '../../src/yaml/text';
import { stringAt } from '../../src/yaml/tree';

const MARK = /^( *)#( *)(\^+|<) +([a-z-]+)(?: (error|warning|info))?(?:: (.*))?$/;

/** Takes off a template literal's first line break and common indentation, and ends it with one line break. */
export function dedent(text) {
  const lines = text.replace(/^\n/, '').trimEnd().split('\n');
  const indent = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/[^ ]/)));
  return `${lines.map((line) => line.slice(indent)).join('\n')}\n`;
}

/** The first document of the text that has content. */
export function manifestOf(text, { partial = false, template = false } = {}) {
  const { document } = parseYaml(dedent(text), { template }).documents.find(({ document }) => document.root);
  const { root } = document;
  return { document, root, apiVersion: stringAt(root, 'apiVersion'), kind: stringAt(root, 'kind'), partial };
}

/**
 * Facts of a live context `prod`. Kinds, and the keys of `schemas` and `deprecations`, are written `apps/v1 Deployment`;
 * a kind may also be an object that overrides fields of its ServedKind. `discovery: null` is a cluster not yet known.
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

/** The rule finds exactly what the carets mark. Of a span of several lines, the first is marked. Returns the problems. */
export function expectProblems(rule, facts, screen, options = {}) {
  const { text, marks } = readScreen(screen);
  const manifest = manifestOf(text, options);
  const problems = rule(manifest, facts);
  const lines = new Lines(manifest.document.text);
  const found = problems.map(({ span, code, severity, message }) => {
    const { start, end } = lines.rangeOf(span);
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
export function expectFix(rule, facts, { before, after, title = '', ...options }) {
  const { text, marks } = readScreen(before);
  if (marks.length > 0) expectProblems(rule, facts, before, options);
  const fixesIn = (source) => rule(manifestOf(source, options), facts).flatMap(({ fixes = [] }) => fixes);
  const fix = fixesIn(text).find((one) => one.title.includes(title));
  expect(fix, `a fix titled "${title}"`).toBeDefined();

  const fixed = applySpanEdits(manifestOf(text, options).document.text, fix.edits);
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
