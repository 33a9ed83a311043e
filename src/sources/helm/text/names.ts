import { RELEASE_NAME, RELEASE_NAMESPACE } from '../../../model/install';
import { codeOf, scanActions } from '../../../yaml/template/actions';
import { parseTemplate, type Pipeline, type TemplateNode, type Term } from './go-template';

/** What a chart's names are computed from. */
export interface ChartScope {
  readonly name: string;
  readonly values: unknown;
  /** The body of each `define`. */
  readonly defines: ReadonlyMap<string, { readonly body: string }>;
}

const UNKNOWN = '{{ ? }}';
const MAX_STEPS = 500;
const MAX_LENGTH = 1000;

const isTrue = (value: unknown): boolean =>
  typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : value !== UNKNOWN && Boolean(value);
const print = (value: unknown): string =>
  typeof value === 'number' || (typeof value === 'string' && value.length <= MAX_LENGTH) ? String(value) : UNKNOWN;
const last = (...args: unknown[]): unknown => args.at(-1);

/** Enough of Sprig for the ways that charts build names. Nothing is cut off, since the release's length is unknown. */
const FUNCTIONS = new Map<string, (...args: unknown[]) => unknown>(
  Object.entries({
    ...{ quote: last, squote: last, toString: last, trim: last, trunc: last, required: last, tpl: (text) => text },
    default: (fallback, value) => (isTrue(value) ? value : fallback),
    coalesce: (...args) => args.find(isTrue),
    ternary: (yes, no, condition) => (isTrue(condition) ? yes : no),
    or: (...args) => args.find(isTrue),
    and: (...args) => args.every(isTrue) && args.at(-1),
    not: (value) => !isTrue(value),
    empty: (value) => !isTrue(value),
    eq: (a, b) => a === b,
    ne: (a, b) => a !== b,
    contains: (part, text) => print(text).includes(print(part)),
    trimSuffix: (suffix, text) =>
      print(text).endsWith(print(suffix)) ? print(text).slice(0, -print(suffix).length) : text,
    replace: (part, by, text) => print(text).replaceAll(print(part), () => print(by)),
    index: (value, ...keys) => keys.map(print).reduce(fieldOf, value),
    print: (...args) => args.map(print).join(''),
    printf: (format, ...args) => print(format).replace(/%[svd]/g, () => print(args.shift())),
    dict: (...args) => Object.fromEntries(args.flatMap((key, i) => (i % 2 ? [] : [[print(key), args[i + 1]]]))),
  } satisfies Record<string, (...args: unknown[]) => unknown>),
);

/**
 * A name as the chart's default values make it, without running Helm. The release's name and namespace stay as
 * expressions, and so does whatever cannot be worked out. `preamble` is the template above the name, for its variables.
 */
export function resolveName(source: string, chart: ChartScope, preamble: string): string {
  const top = {
    Values: chart.values,
    Chart: { Name: chart.name },
    Release: { Name: RELEASE_NAME, Namespace: RELEASE_NAMESPACE },
  };
  let steps = 0;

  function render(nodes: readonly TemplateNode[], dot: unknown, variables: Map<string, unknown>): string {
    const run = (pipeline: Pipeline): unknown =>
      pipeline.reduce<unknown[]>((piped, command) => [call(command, piped)], [])[0];

    function call([head = '', ...terms]: readonly Term[], piped: readonly unknown[]): unknown {
      if (++steps > MAX_STEPS) return UNKNOWN;
      if (typeof head !== 'string') return run(head);
      if (/^["`]/.test(head)) return head.slice(1, -1);
      if (/^(-?\d+|true|false)$/.test(head)) return head === 'false' ? false : head === 'true' || Number(head);
      if (/^[.$]/.test(head)) {
        const [variable = '', ...path] = head.split('.');
        return path.filter(Boolean).reduce(fieldOf, variable ? variables.get(variable) : dot);
      }
      const args = [...terms.map((term) => call([term], [])), ...piped];
      if (head !== 'include' && head !== 'template') return (FUNCTIONS.get(head) ?? (() => UNKNOWN))(...args);
      const define = chart.defines.get(print(args[0]));
      return define ? render(parseTemplate(define.body), args[1], new Map([['$', args[1]]])) : UNKNOWN;
    }

    const parts = nodes.map((node) => {
      if (node.type === 'text') return node.text;
      const value = run(node.pipeline);
      if (node.type === 'action') {
        if (node.variable) variables.set(node.variable, value);
        return node.variable ? '' : print(value);
      }
      if (node.keyword === 'range' || steps > MAX_STEPS) return UNKNOWN;
      if (!isTrue(value)) return render(node.otherwise, dot, variables);
      return render(node.body, node.keyword === 'with' ? value : dot, variables);
    });
    return print(parts.join(''));
  }

  const above = source.includes('$') ? scanActions(preamble).map((action) => codeOf(preamble, action)) : [];
  const template =
    above
      .filter((code) => /^\$\w+ *:?=/.test(code))
      .map((code) => `{{ ${code} }}`)
      .join('') + source;
  const name = render(parseTemplate(template), top, new Map([['$', top]]));
  return name && !name.includes(UNKNOWN) ? name : normalise(source);
}

/** So that two ways to write one expression compare equal. */
function normalise(source: string): string {
  const actions = scanActions(source);
  const parts = actions.map((action, i) => {
    const plain = codeOf(source, action)
      .replace(/^template\b/, 'include')
      .replace(/\$\.?(?!\w)|\$(?=\.)/g, '.')
      .replaceAll('..', '.');
    const stages = plain.split('|').map((stage) => stage.trim().replace(/\s+/g, ' '));
    const kept = stages.filter((stage) => stage !== 'quote' && stage !== 'squote');
    return `${source.slice(actions[i - 1]?.end ?? 0, action.start)}{{ ${kept.join(' | ')} }}`;
  });
  return parts.join('') + source.slice(actions.at(-1)?.end ?? 0);
}

function fieldOf(value: unknown, key: string): unknown {
  const isRecord = typeof value === 'object' && value !== null && Object.hasOwn(value, key);
  return isRecord ? (value as Record<string, unknown>)[key] : undefined;
}
