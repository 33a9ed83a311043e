// A field together with what it cannot do without, as a snippet.
import { propertyOf, type Schema } from '../../model/target/schema';
import { definitionNameOf } from '../type-name';
import { written } from './suggestion';

/** What the API server asks for, or nearly every manifest has, and OpenAPI does not call required. */
const ALSO_NEEDED = new Map([
  ['Container', ['image']],
  ['JobTemplateSpec', ['spec']],
  ['LabelSelector', ['matchLabels']],
  ['PodTemplateSpec', ['metadata', 'spec']],
  ['PolicyRule', ['apiGroups', 'resources']],
  ['ServiceSpec', ['selector', 'ports']],
]);

/** A schema may require itself, or hundreds of fields. */
const DEEPEST = 8;
const MOST_FIELDS = 40;

export function neededFields(schema: Schema): string[] {
  const { required = [] } = schema;
  const also = ALSO_NEEDED.get(definitionNameOf(schema) ?? '') ?? [];
  // The lists of a PolicyRule read best with the verbs last.
  const keys = required.includes('verbs') ? [...also, ...required] : [...required, ...also];
  return [...new Set(keys)].filter((key) => propertyOf(schema, key));
}

export function hasChoices({ enum: choices, type, properties }: Schema): boolean {
  return choices !== undefined || type === 'boolean' || properties !== undefined;
}

/** A CRD's words stay text in a snippet. */
export function literal(text: string): string {
  return escaped(written(text, { quote: '', isJson: false }));
}

export function escaped(yaml: string): string {
  return yaml.replace(/[$}\\]/g, '\\$&');
}

export class Skeleton {
  readonly text: string;
  /** Whether its first tab stop has choices. */
  leadsOn = false;
  private fields = 0;

  /** `stops` is how many tab stops come before it. */
  constructor(
    schema: Schema,
    keys: readonly string[],
    private stops = 0,
  ) {
    const text = this.entries(schema, keys, 0).join('\n');
    // With a single stop, Tab need not be pressed to leave the snippet.
    this.text = this.stops === 1 ? text.replace(/\$1$/, '$0') : text;
  }

  private entries(schema: Schema, keys: readonly string[], depth: number): string[] {
    return keys.flatMap((key) => {
      const field = propertyOf(schema, key);
      if (!field || ++this.fields > MOST_FIELDS) return [];
      const head = `${literal(key)}:`;
      if (!isNested(field)) return `${head} ${this.stop(field)}`;
      const inner = key === 'metadata' ? [propertyOf(schema, 'apiVersion') ? 'name' : 'labels'] : undefined;
      return [head, ...this.body(field, depth + 1, inner).map((line) => `  ${line}`)];
    });
  }

  private body(schema: Schema, depth: number, keys = neededFields(schema)): string[] {
    if (depth >= DEEPEST) return [this.stop(schema)];
    if (schema.items) return this.body(schema.items, depth + 1).map((line, at) => (at === 0 ? '- ' : '  ') + line);
    const lines = this.entries(schema, keys, depth);
    return lines.length > 0 ? lines : [this.stop(schema)];
  }

  private stop(schema: Schema): string {
    if (this.stops === 0) this.leadsOn = hasChoices(schema) || !schema.type?.match(/^(integer|number|string)$/);
    return `$${++this.stops}`;
  }
}

function isNested({ type, items, properties }: Schema): boolean {
  return type === 'object' || items !== undefined || properties !== undefined;
}
