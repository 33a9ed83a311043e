import { oneLine } from '../text/plain-text';

// What `helm template` says when it fails, in the wordings of Helm 3 and 4.

export type HelmComplaint = { readonly words: string } & (
  | TemplateComplaint
  | { readonly type: 'output'; readonly template: string }
  | SchemaComplaint
  | { readonly type: 'values-file'; readonly path: string; readonly line?: number }
  | { readonly type: 'dependencies'; readonly names: readonly string[] }
  | { readonly type: 'chart'; readonly field?: string }
  /** It is not about the chart: Helm is too old, or was called wrongly. */
  | { readonly type: 'program' }
);

export interface TemplateComplaint {
  readonly type: 'template';
  /** The innermost first. Lines count from 1, and columns from 0. */
  readonly places: readonly { readonly template: string; readonly line: number; readonly column?: number }[];
  /** What was being evaluated, such as `.Values.image.tag`. */
  readonly expression?: string;
  /** The chart itself stopped, with `required` or `fail`. */
  readonly isDeliberate: boolean;
}

export interface SchemaComplaint {
  readonly type: 'schema';
  /** The name of the chart or subchart whose schema it is. */
  readonly chart: string;
  readonly path: readonly string[];
  /** What is wrong with the last key of the path, if it is not its value. */
  readonly key?: 'missing' | 'unknown';
}

const GO_TYPES: readonly (readonly [RegExp, string])[] = [
  [/^(float|int)\d*$|^json\.Number$/, 'a number'],
  [/^string$/, 'a string'],
  [/^bool$/, 'a boolean'],
  [/^map\[|Values$/, 'a map'],
  [/^\[\]/, 'a list'],
];

const BAD_ASSIGNMENT = String.raw`it cannot read a --set. Write it as key=value, and a comma within the value as \,`;

export function readHelmComplaints(stderr: string): HelmComplaint[] {
  const start = stderr.search(/^Error: /m);
  const text = stderr
    .slice(start < 0 ? 0 : start + 'Error: '.length)
    .replace(/\n+Use --debug flag[^]*/, '')
    .trim();
  const words = oneLine(text);
  if (start < 0 || /^unknown (shorthand )?flag|^release name|^invalid kube version/.test(text)) {
    return [{ type: 'program', words }];
  }
  // Helm repeats the part that it could not read, which may be half of a password.
  if (text.startsWith('failed parsing --set')) return [{ type: 'chart', words: BAD_ASSIGNMENT }];
  const schema = text.startsWith("values don't meet") ? schemaComplaints(text) : [];
  if (schema.length > 0) return schema;

  const [, template, problem = ''] = /^YAML parse error on (.+?): ([^]*)/.exec(text) ?? [];
  if (template) return [{ type: 'output', template, words: yamlWords(problem) }];
  const [, names] = /missing in charts\/ directory: (.*)/.exec(text) ?? [];
  if (names) return [{ type: 'dependencies', names: names.split(', '), words }];
  const [, path, cause = ''] = /(?:failed to parse|cannot load) (.+?\.(?:ya?ml|json)): ([^]*)/.exec(text) ?? [];
  if (path) {
    const line = /\bline (\d+)/.exec(cause)?.[1];
    return [{ type: 'values-file', path, line: line ? Number(line) : undefined, words: yamlWords(cause) }];
  }
  const inTemplate = templateComplaint(text);
  if (inTemplate) return [inTemplate];
  const field = /chart\.metadata\.(\w+)|chart requires (kubeVersion)/.exec(text);
  return [{ type: 'chart', field: field?.[1] ?? field?.[2], words }];
}

function templateComplaint(text: string): HelmComplaint | undefined {
  const found = [...text.matchAll(/(?<=^|[\s(])([^\s():"]+\/templates\/[^:\n"]+):(\d+)(?::(\d+))?/g)];
  if (found.length === 0) return undefined;
  const places = found
    .map(([, template = '', line, column]) => ({
      template,
      line: Number(line),
      column: column ? Number(column) : undefined,
    }))
    .reverse();
  const [, kind, said] = /^(execution|parse) error (?:at|in) \(.*?\): ([^]*)/.exec(text) ?? [];
  if (said !== undefined) {
    const words = kind === 'execution' ? `the chart says "${oneLine(said)}"` : parseWords(oneLine(said));
    return { type: 'template', places, isDeliberate: kind === 'execution', words };
  }
  const last = [...text.matchAll(/executing "[^"]*" at <(.*?)>:\s/g)].at(-1);
  const rest = oneLine(last ? text.slice(last.index + last[0].length) : text);
  const expression = last?.[1];
  return { type: 'template', places, expression, isDeliberate: false, words: templateWords(rest, expression ?? 'it') };
}

function parseWords(text: string): string {
  return text === 'unexpected EOF' ? 'an if, range, with or define above has no {{ end }}' : text;
}

function templateWords(text: string, expression: string): string {
  const [, absent] = /^nil pointer evaluating .*\.(\w+)$/.exec(text) ?? [];
  const [, inScalar] = /^can't evaluate field (\w+) in type/.exec(text) ?? [];
  const above = (field: string): string => expression.split(new RegExp(`\\.${field}\\b(?!.*\\.${field}\\b)`))[0] ?? '';
  if (absent && above(absent)) return `${above(absent)} is not set, so it has no ${absent}`;
  if (inScalar && above(inScalar)) return `${above(inScalar)} is not a map, so it has no ${inScalar}`;
  if (inScalar) return `the template reads ${expression} of a value that is not a map`;
  const [, wanted, got] = /^wrong type for value; expected (.+); got (.+)$/.exec(text) ?? [];
  if (wanted && got) return `${expression} must be ${plainType(wanted)}, not ${plainType(got)}`;
  const [, needed] = /^invalid value; expected (.+)$/.exec(text) ?? [];
  if (needed) return `${expression} must be ${plainType(needed)}, and is not set`;
  if (text.startsWith("range can't iterate over")) return `${expression} must be a list or a map`;
  const [, name] = /no template "(.*?)" associated|template "(.*?)" not defined/.exec(text)?.filter(Boolean) ?? [];
  return name ? `there is no template named "${name}"` : text.replace(/^error calling (\w+): /, '$1 failed: ');
}

function plainType(type: string): string {
  return GO_TYPES.find(([pattern]) => pattern.test(type))?.[1] ?? type;
}

function schemaComplaints(text: string): HelmComplaint[] {
  let chart = '';
  /** The indentation of the `anyOf` whose alternatives are being listed. */
  let alternatives = Infinity;
  const lines = text.split('\n').slice(1);
  return lines.flatMap((line, index): HelmComplaint[] => {
    const [, indent, pointer, dotted, words = ''] = /^( *)- (?:at '(.*?)'|(\S+)): (.*)/.exec(line) ?? [];
    if (indent === undefined) chart = /^(\S+):$/.exec(line)?.[1] ?? chart;
    if (indent === undefined || indent.length > alternatives) return [];
    alternatives = Infinity;
    const steps = pointer?.split('/').slice(1) ?? (dotted === '(root)' ? [] : (dotted ?? '').split('.'));
    const path = steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
    const about = (key: string, how: SchemaComplaint['key'], said: string): HelmComplaint => ({
      ...{ type: 'schema', chart, path: [...path, key], key: how },
      words: said,
    });

    if (/^(validation|'allOf') failed/.test(words)) return [];
    if (/^'(any|one)Of' failed/.test(words)) {
      alternatives = indent.length;
      const below = lines.slice(index + 1);
      const end = below.findIndex((other) => !other.startsWith(`${indent} `));
      const choices = below
        .slice(0, end < 0 ? undefined : end)
        .map((other) => schemaWords(other.replace(/^.*?': /, '')));
      return [
        { type: 'schema', chart, path, words: `fits none of the forms that are allowed (${choices.join('; ')})` },
      ];
    }
    const keys = Array.from(words.matchAll(/'([^']*)'|^Additional property (\S+)|^(\S+) is required/g), (found) =>
      found.slice(1).join(''),
    );
    if (/^missing propert|is required$/.test(words)) return keys.map((key) => about(key, 'missing', 'must be set'));
    if (/^additional propert/i.test(words)) return keys.map((key) => about(key, 'unknown', 'is not a known value'));
    return [{ type: 'schema', chart, path, words: schemaWords(words) }];
  });
}

function schemaWords(words: string): string {
  const [, got, wanted] = /^got (\w+), want (.+)$/.exec(words) ?? [];
  if (got && wanted) return `must be of type ${wanted}, not ${got}`;
  // The value is left out, since it may be a password.
  const [, demand] = /^'.*' (does not match pattern .*|is not valid [\w-]+)/.exec(words) ?? [];
  if (demand) return demand;
  return words.startsWith('value must') ? words.slice('value '.length) : `is refused: ${words}`;
}

function yamlWords(text: string): string {
  return oneLine(text)
    .replace(
      /^(cannot unmarshal yaml document: |error \w+ (YAML to )?JSON: |while decoding JSON: |json: |yaml: |line \d+: )+/,
      '',
    )
    .replace(/unknown anchor '.*' referenced/, 'a value starts with *, and is not quoted');
}
