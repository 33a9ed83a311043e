type Labels = Readonly<Record<string, string>>;

export interface Selector {
  readonly text: string;
  matches(labels: Labels): boolean;
}

const NAME = String.raw`[A-Za-z0-9][\w.-]*`;
const KEY = `${NAME}(?:/${NAME})?`;
// One requirement and the comma after it. The sticky flag keeps parsing linear in the selector's length.
const REQUIREMENT = new RegExp(
  String.raw`(?:! ?(?<absent>${KEY})|(?<key>${KEY})(?:` +
    String.raw` ?(?<operator>==?|!=|<|>) ?(?<value>${NAME})?` +
    String.raw`| (?<setOperator>in|notin) ?\((?<values>[\w., -]*)\)` +
    String.raw`)?) ?(?:, ?(?!$)|$)`,
  'y',
);

/** Reads a label selector as `kubectl --selector` does. Undefined if it is invalid, or empty and so matches all. */
export function parseSelector(text: string): Selector | undefined {
  const normalized = text.trim().replace(/\s+/g, ' ');
  const requirements: ((labels: Labels) => boolean)[] = [];
  REQUIREMENT.lastIndex = 0;
  do {
    const parts = REQUIREMENT.exec(normalized)?.groups;
    const test = parts && testOf(parts);
    if (!test) return undefined;
    const key = parts.absent ?? parts.key ?? '';
    requirements.push((labels) => test(Object.hasOwn(labels, key) ? labels[key] : undefined));
  } while (REQUIREMENT.lastIndex < normalized.length);
  return { text: normalized, matches: (labels) => requirements.every((holds) => holds(labels)) };
}

function testOf(parts: Partial<Record<string, string>>): ((label: string | undefined) => boolean) | undefined {
  const { absent, operator, setOperator, value = '' } = parts;
  const values = parts.values?.split(',').map((each) => each.trim()) ?? [value];
  if (values.some((each) => each.includes(' '))) return undefined;
  const isAmong = (label: string | undefined): boolean => label !== undefined && values.includes(label);
  switch (operator ?? setOperator) {
    case undefined:
      return (label) => (label === undefined) === (absent !== undefined);
    case '!=':
    case 'notin':
      return (label) => !isAmong(label);
    case '<':
    case '>':
      if (!isInteger(value)) return undefined;
      return (label) => isInteger(label) && (operator === '<' ? +label < +value : +label > +value);
    default:
      return isAmong;
  }
}

function isInteger(text: string | undefined): text is string {
  return /^\d+$/.test(text ?? '');
}
