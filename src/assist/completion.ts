import { choicesAt } from '../diagnostics/manifests/built-in/check';
import { describeChoice } from '../diagnostics/manifests/schema/choices';
import type { Schema } from '../model/target/schema';
import type { Target } from '../model/target/target';
import { toYaml } from '../yaml/edit/render';
import { parseYaml } from '../yaml/parse/parse';
import type { Span } from '../yaml/text';
import { entryOf, stringAt, type YamlFile, type YamlMap } from '../yaml/tree';
import { type Cursor, cursorAt } from './cursor';
import { GAP, type Gap, gapAt } from './gap';
import { typeNameOf } from './type-name';

export interface Completion {
  readonly label: string;
  readonly kind: 'field' | 'value';
  readonly detail?: string;
  readonly description?: string;
  readonly deprecated?: boolean;
  /** What `text` replaces, in the file. */
  readonly span: Span;
  readonly text: string;
}

export interface Completions {
  readonly items: readonly Completion[];
  /** More may be known when the editor asks again. */
  readonly isIncomplete: boolean;
}

export type Suggestion = Omit<Completion, 'span'>;

const TYPE_FIELDS: Schema = {
  required: ['apiVersion', 'kind'],
  properties: { apiVersion: { type: 'string' }, kind: { type: 'string' } },
};

/** What may be written at an offset of the file, the likeliest first. */
export function complete(file: YamlFile, offset: number, target: Target, rootSchema?: Schema): Completion[] {
  const placed = file.documents.findLast((candidate) => candidate.offset <= offset);
  const start = placed?.offset ?? 0;
  const gap = gapAt(placed?.document.text ?? '', offset - start);
  const [repaired] = parseYaml(gap.repaired, { template: placed?.document.templated }).documents;
  const cursor = cursorAt(repaired?.document.root, gap.span.start + gap.lead.length + 1, target, rootSchema);
  const span = { start: start + gap.span.start, end: start + gap.span.end };
  return (cursor ? suggest(cursor, gap, target) : []).map((one) => ({ ...one, span, text: gap.lead + one.text }));
}

function suggest(cursor: Cursor, gap: Gap, target: Target): Suggestion[] {
  const { entry, map, mapSchema, isObject, object, value, valueSchema } = cursor;
  if (value) {
    if (stringAt(value) !== GAP) return [];
    if (isObject && entry.key === 'apiVersion') return apiVersions(map, gap, target);
    if (isObject && entry.key === 'kind') return kinds(map, gap, target);
    // The value rules know what OpenAPI does not: a Job's restart policies, or the volumes that a mount may name.
    return values({ ...valueSchema, enum: choicesAt(object, value) ?? valueSchema?.enum }, gap);
  }
  if (entry.key !== GAP) return [];
  if (mapSchema) return keysOrItems(mapSchema, map, gap);
  return isObject && mayBecomeObject(map) ? fields(TYPE_FIELDS, map, gap) : [];
}

/** A word alone on its line is parsed as a key, but the schema may want a value there, as in a list of enum values. */
export function keysOrItems(schema: Schema, map: YamlMap, gap: Gap): Suggestion[] {
  if (schema.properties) return fields(schema, map, gap);
  if (map.entries.length > 1) return [];
  if (!schema.items || map.flow || !gap.needsColon) return values(schema, gap);
  const starts = [...fields(schema.items, map, gap), ...values(schema.items, gap)];
  return starts.map((start) => ({ ...start, text: `- ${start.text}` }));
}

/** YAML that is not on its way to being a Kubernetes object gets no suggestions. */
function mayBecomeObject({ entries }: YamlMap): boolean {
  return entries.every(({ key }) => [GAP, 'apiVersion', 'kind', 'metadata', 'spec'].includes(key));
}

function fields({ properties = {}, required = [] }: Schema, map: YamlMap, gap: Gap): Suggestion[] {
  return Object.entries(properties)
    .filter(([key]) => !entryOf(map, key))
    .sort(([a], [b]) => Number(required.includes(b)) - Number(required.includes(a)))
    .map(([key, schema]) => {
      const colon = !map.flow && (schema.type === 'object' || schema.type === 'array') ? ':' : ': ';
      return {
        label: key,
        kind: 'field',
        detail: typeNameOf(schema) + (required.includes(key) ? ', required' : ''),
        description: schema.description,
        deprecated: /(^|[.\n] *)deprecated[:.]/i.test(schema.description ?? ''),
        text: written(key, gap) + (gap.needsColon ? colon : ''),
      };
    });
}

export function values(schema: Schema, gap: Gap): Suggestion[] {
  const choices = schema.enum ?? (schema.type === 'boolean' ? [true, false] : []);
  return choices
    .filter((choice) => typeof choice !== 'object')
    .map((choice) => ({
      label: describeChoice(choice),
      kind: 'value',
      detail: choice === schema.default ? 'default' : undefined,
      text: written(choice, gap),
    }));
}

/** Those that serve the object's kind, or all while it has none that is served. */
function apiVersions(object: YamlMap, gap: Gap, target: Target): Suggestion[] {
  const served = target.discovery?.kinds ?? [];
  const fitting = served.filter(({ kind }) => kind === stringAt(object, 'kind'));
  const names = new Set((fitting.length > 0 ? fitting : served).map(({ apiVersion }) => apiVersion));
  return [...names].map((name) => ({ label: name, kind: 'value', text: written(name, gap) }));
}

function kinds(object: YamlMap, gap: Gap, target: Target): Suggestion[] {
  const apiVersion = stringAt(object, 'apiVersion');
  if (apiVersion === undefined && !mayBecomeObject(object)) return [];
  const suggestions = new Map<string, Suggestion>();
  for (const served of target.discovery?.kinds ?? []) {
    if (suggestions.has(served.kind) || served.apiVersion !== (apiVersion ?? served.apiVersion)) continue;
    suggestions.set(served.kind, {
      label: served.kind,
      kind: 'value',
      detail: served.apiVersion,
      text: written(served.kind, gap),
    });
  }
  return [...suggestions.values()];
}

/** A CRD's words are quoted where YAML would read them otherwise, as it would `True` or `on`. */
export function written(value: unknown, { quote, isJson }: Gap): string {
  if (typeof value !== 'string') return JSON.stringify(value);
  if (quote) return quote === '"' ? JSON.stringify(value).slice(1, -1) : value.replaceAll("'", "''");
  return !isJson && /^[\w./-]+$/.test(value) ? toYaml(value).trimEnd() : JSON.stringify(value);
}
