import type { ASTNode } from '@marcbachmann/cel-js';

type Method = Extract<ASTNode, { op: 'rcall' }>['args'];

const LOOPS = new Set(['all', 'exists', 'exists_one', 'existsOne', 'map', 'filter', 'transformList']);
const LOOP_NAMES = new Map([
  ['existsOne', 'exists_one'],
  ['transformList', 'map'],
]);
/** The evaluator's own versions of these use JavaScript's regular expressions, which can take exponential time. */
const REPLACED = new Map([
  ['matches', 'matchesRe2'],
  ['duration', 'goDuration'],
]);
const FOR_PLAIN_VALUES = new Set([
  ...['+', '-', '<', '<=', '>', '>=', 'getHours', 'getMinutes', 'getSeconds', 'getMilliseconds'],
  ...['indexOf', 'lastIndexOf', 'substring', 'split', 'lowerAscii', 'upperAscii', 'trim'],
]);
const CONVERSIONS = new Set(['int', 'uint', 'double', 'string', 'timestamp']);
/** With a zone as their argument, the evaluator reckons these by way of this machine's own zone. */
const TIME_PART = /^get(FullYear|Month|Date|DayOf\w+|Hours|Minutes|Seconds|Milliseconds)$/;
/** A variable may be called `ip` too, so the function's name counts. */
const NAMESPACED = /^(sets\.(contains|equivalent|intersects)|ip\.isCanonical|strings\.quote)$/;
const ESCAPES: Readonly<Record<string, string>> = { underscores: '__', dot: '.', dash: '-', slash: '/' };

/**
 * Rewrites a rule from Kubernetes' dialect of CEL into the evaluator's: escaped field names, has() on any path,
 * equality as Kubernetes defines it, the newer macros, and a payment to `_budget` before all work that can be large.
 */
export function translate(node: ASTNode): string {
  switch (node.op) {
    case 'value':
      return literal(node.input.slice(node.start, node.end));
    case 'id':
      return node.args;
    case '.':
    case '.?':
      return select(node.args, node.op === '.?');
    case '[]':
    case '[?]':
      return `inOrder(${translate(node.args[0])})${node.op.slice(0, -1)}${translate(node.args[1])}]`;
    case 'list':
      return `[${node.args.map(member).join()}]`;
    case 'map':
      return `{${node.args.map(([key, value]) => `textKey(${translate(key)}):${member(value)}`).join()}}`;
    case '?:':
      return `(${translate(node.args[0])} ? ${translate(node.args[1])} : ${translate(node.args[2])})`;
    case '!_':
    case '-_':
      return `(${node.op.charAt(0)}${translate(node.args)})`;
    case '==':
    case '!=':
      return `(${node.op === '!=' ? '!' : ''}areEqual(${node.args.map(paid).join()}))`;
    case '&&':
    case '||':
      return `(watched(${translate(node.args[0])})${node.op}${translate(node.args[1])})`;
    case 'in':
      return `isIn(${node.args.map(paid).join()})`;
    case '+':
    case '-':
      return `(${node.args.map((operand) => subject(operand, node.op)).join(` ${node.op} `)})`;
    case 'call':
      return call(...node.args);
    case 'rcall':
      return method(node.args);
    default:
      return `(${subject(node.args[0], node.op)} ${node.op} ${paid(node.args[1])})`;
  }
}

/** An estimate of an expression's cost: it has about one operator for every few characters. */
export function stepsOf(expression: string): number {
  return Math.ceil(expression.length / 16);
}

/** The evaluator does not encode the characters of a bytes literal as UTF-8. */
function literal(written: string): string {
  return /^r?b.*\P{ASCII}/isu.test(written) ? 'inexact()' : written;
}

/** Of a list or a map that the rule writes. */
function member(node: ASTNode): string {
  return node.op === 'value' ? translate(node) : `plain(${translate(node)})`;
}

function paid(node: ASTNode): string {
  return node.op === 'value' ? translate(node) : `_budget.read(${translate(node)})`;
}

/** A method's receiver, or an operator's left side. */
function subject(node: ASTNode, operation: string): string {
  return FOR_PLAIN_VALUES.has(operation) ? `plain(${paid(node)})` : paid(node);
}

/** `max__dash__age` stands for the field `max-age`, and `__namespace__` for one named like a keyword. */
function select([object, name]: [ASTNode, string], optional: boolean): string {
  const field = name.replace(/__([a-z]+)__/g, (escape, word: string) => {
    if (Object.hasOwn(ESCAPES, word)) return ESCAPES[word] ?? '';
    return escape === name ? word : escape;
  });
  const owner = field === name ? translate(object) : `declared(${translate(object)})`;
  return `${owner}[${optional ? '?' : ''}"${field}"]`;
}

function call(name: string, args: readonly ASTNode[]): string {
  const [first] = args;
  if (name === 'has' && first?.op === '.') return `${select(first.args, true)}.hasValue()`;
  if (CONVERSIONS.has(name) && first) return `${name}(convertible(${paid(first)}, "${name}"))`;
  return `${REPLACED.get(name) ?? name}(${args.map(paid).join()})`;
}

function method([name, receiver, args]: Method): string {
  const namespace = receiver.op === 'id' ? receiver.args : '';
  const rest = args.map(translate);
  if (LOOPS.has(name)) return loop([name, receiver, args]);
  if (TIME_PART.test(name) && (args.length > 0 || name === 'getDayOfYear')) return 'inexact()';
  if (name === 'join') return `inOrder(${paid(receiver)}).join(${args.map(paid).join()})`;
  if (NAMESPACED.test(`${namespace}.${name}`)) return call(`${namespace}_${name}`, args);
  if (namespace === 'format' && name === 'named') return `namedFormat(${rest.join()})`;
  if (namespace === 'format' && args.length === 0 && name !== 'size') return `namedFormat("${name}").value()`;
  if (namespace === 'cel' || namespace === 'optional') return `${namespace}.${name}(${rest.join()})`;
  if (name === 'optMap' || name === 'optFlatMap') {
    const result = `cel.bind(${rest[0] ?? ''}, _optional.value(), ${rest[1] ?? ''})`;
    const present = name === 'optMap' ? `optional.of(${result})` : result;
    return `cel.bind(_optional, ${translate(receiver)}, _optional.hasValue() ? ${present} : optional.none())`;
  }
  return `${subject(receiver, name)}.${REPLACED.get(name) ?? name}(${args.map(paid).join()})`;
}

function loop([name, receiver, args]: Method): string {
  const macro = LOOP_NAMES.get(name) ?? name;
  const [first = '', ...rest] = args.map(translate);
  const range = `_budget.loop(${translate(receiver)}, ${stepsOf(rest.join())})`;
  const watched = (body: string): string => (macro === 'all' || macro === 'exists' ? `watched(${body})` : body);
  const over = (source: string): string => {
    if (args.length < 3 || name === 'map') return `${source}.${macro}(${first}, ${rest.map(watched).join()})`;
    const [second = '', ...bodies] = rest;
    const bound = bodies.map((body) => `cel.bind(${first}, _member[0], cel.bind(${second}, _member[1], ${body}))`);
    return `membersOf(${source}).${macro}(_member, ${bound.map(watched).join()})`;
  };
  const makesList = macro === 'map' || macro === 'filter';
  return makesList ? `cel.bind(_range, ${range}, madeFrom(_range, ${over('_range')}))` : over(range);
}
