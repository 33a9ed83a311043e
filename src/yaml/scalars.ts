import type { YamlScalar } from './tree';

type Value = YamlScalar['value'];

const spellings = (value: Value, words: string): [string, Value][] => words.split(' ').map((word) => [word, value]);

const WORDS = new Map([
  ...spellings(true, 'y Y yes Yes YES on On ON true True TRUE'),
  ...spellings(false, 'n N no No NO off Off OFF false False FALSE'),
  ...spellings(null, ' ~ null Null NULL'),
  ...spellings(NaN, '.nan .NaN .NAN'),
  ...spellings(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...spellings(-Infinity, '-.inf -.Inf -.INF'),
]);

const PREFIXED_INTEGER = /^([-+]?)0(x[\da-f]+|o[0-7]+|b[01]+|[0-7]+)$/i;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

/** What kubectl makes of an unquoted scalar. It is neither YAML 1.1 nor 1.2: dates and `22:22` stay strings. */
function plainValue(text: string): Value {
  const word = text.length <= 5 ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  if (!/^([-+\d]|\.\d)/.test(text)) return text;

  const digits = text.replaceAll('_', '');
  const [, sign, prefixed] = PREFIXED_INTEGER.exec(digits) ?? [];
  if (prefixed) {
    const size = Number(/^\d/.test(prefixed) ? `0o${prefixed}` : `0${prefixed}`);
    if (size <= 2 ** 64) return sign === '-' ? -size : size;
  }
  // A number that overflows, such as the commit hash 123e4567, stays a string.
  return DECIMAL.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : text;
}

/** A tag that kubectl does not know makes a string. */
export function scalarValue(text: string, plain: boolean, tag: string | undefined): Value {
  const typed = tag === undefined ? plain : /^tag:yaml\.org,2002:(int|float|bool|null)$/.test(tag);
  return typed ? plainValue(text) : text;
}

/** Whether the string reads the same without quotes, in block and in flow style. */
export function canBePlain(text: string): boolean {
  return /^[\w/][\w./:@-]*$/.test(text) && !text.endsWith(':') && plainValue(text) === text;
}
