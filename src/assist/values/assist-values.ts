import { describeChoice } from '../../diagnostics/manifests/schema/choices';
import { shortened } from '../../diagnostics/text/plain-text';
import { propertyOf, type Schema } from '../../model/target/schema';
import { keysOrItems } from '../completion/fields';
import { type Suggestion, values } from '../completion/suggestion';
import type { Gap } from '../gap';
import { type Description, paragraphsOf } from '../hover';
import { typeNameOf } from '../type-name';
import type { LandedField } from './landed-field';
import { merged } from './merged-schema';
import type { ValueCursor } from './value-cursor';

const LONGEST_DEFAULT = { detail: 40, hover: 300 };

/** What is known of one value. */
export interface ValueFacts {
  /** From the chart's defaults and its values.schema.json. */
  readonly ofChart?: Schema;
  readonly field?: LandedField;
}

/** The facts are those of the value being typed or, on a key, of its map. */
export function suggestInValues({ map, value }: ValueCursor, gap: Gap, facts: ValueFacts): Suggestion[] {
  const schema = schemaOf(facts);
  if (value) return values(schema, gap);
  return keysOrItems(schema, map, gap).map((one) => {
    const preset = one.kind === 'field' ? propertyOf(facts.ofChart, one.label)?.default : undefined;
    if (preset === undefined) return one;
    return {
      ...one,
      detail: `${one.detail ?? ''}, default ${shortened(describeChoice(preset), LONGEST_DEFAULT.detail)}`,
    };
  });
}

export function describeValue({ entry }: ValueCursor, facts: ValueFacts): Description | undefined {
  const { ofChart, field } = facts;
  if (!ofChart && !field) return undefined;
  const schema = schemaOf(facts);
  const paragraphs = paragraphsOf(ofChart ?? {});
  const choices = (schema.items ?? schema).enum;
  if (schema.default !== undefined)
    paragraphs.push(`Default: ${shortened(describeChoice(schema.default), LONGEST_DEFAULT.hover)}`);
  if (choices) paragraphs.push(`Allowed: ${choices.map(describeChoice).join(', ')}.`);
  if (field && field.path.length > 0) {
    const name = field.path.map((step) => (typeof step === 'number' ? '[]' : `.${step}`)).join('');
    paragraphs.push(`Sets ${name.slice(1)} of the ${field.kind}.`);
    paragraphs.push(...paragraphsOf(field.schema).filter((paragraph) => !paragraphs.includes(paragraph)));
  }
  return { heading: `${entry.key}: ${typeNameOf(schema)}`, paragraphs };
}

/** A chart may allow less than Kubernetes does, and only the chart's default says what an unset value becomes. */
function schemaOf({ ofChart, field }: ValueFacts): Schema {
  const all = merged([{}, ofChart, field?.schema]);
  return { ...all, default: ofChart?.default, enum: ofChart?.enum ?? field?.choices ?? all?.enum };
}
