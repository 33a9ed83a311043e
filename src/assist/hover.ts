import { describeChoice } from '../diagnostics/manifests/schema/choices';
import { listOf } from '../diagnostics/text/lists';
import { describeBasis, splitApiVersion } from '../model/target/discovery';
import { fieldOf, type Schema } from '../model/target/schema';
import type { Definition, Target } from '../model/target/target';
import type { Span } from '../yaml/text';
import { stringAt, type YamlFile } from '../yaml/tree';
import { type Cursor, cursorAt } from './cursor';
import { typeNameOf } from './type-name';

/** All of it is plain text, and a description comes from whoever wrote the CRD. */
export interface HoverText {
  /** In the file. */
  readonly span: Span;
  readonly heading: string;
  readonly paragraphs: readonly string[];
}

export type Description = Omit<HoverText, 'span'>;

export function describeAt(file: YamlFile, offset: number, target: Target, rootSchema?: Schema): HoverText | undefined {
  const placed = file.documents.findLast((candidate) => candidate.offset <= offset);
  const cursor = placed && cursorAt(placed.document.root, offset - placed.offset, target, rootSchema);
  // A hover over a long block of text, such as a script, would be in the way.
  if (!cursor || (cursor.value?.type === 'scalar' && cursor.value.style === 'block')) return undefined;
  const description = describeObject(cursor, target) ?? describeField(cursor);
  const { start, end } = cursor.value?.span ?? cursor.entry.keySpan;
  return description && { ...description, span: { start: placed.offset + start, end: placed.offset + end } };
}

function describeField({ entry, mapSchema }: Cursor): Description | undefined {
  const schema = fieldOf(mapSchema, entry.key);
  if (!schema) return undefined;
  const required = mapSchema?.required?.includes(entry.key) ? ', required' : '';
  const paragraphs = paragraphsOf(schema);
  const choices = (schema.items ?? schema).enum;
  if (choices) paragraphs.push(`Allowed: ${choices.map(describeChoice).join(', ')}.`);
  // Where a Go type has no default, OpenAPI gives its zero value.
  if (schema.default !== undefined && !(mapSchema?.definition && isZero(schema.default))) {
    paragraphs.push(`Default: ${describeChoice(schema.default)}.`);
  }
  return { heading: `${entry.key}: ${typeNameOf(schema)}${required}`, paragraphs };
}

function isZero(value: unknown): boolean {
  return !value || JSON.stringify(value) === '{}';
}

export function paragraphsOf({ description = '' }: Schema): string[] {
  return description.split('\n\n').flatMap((paragraph) => paragraph.trim() || []);
}

function describeObject({ entry, map, mapSchema, isObject }: Cursor, target: Target): Description | undefined {
  const kind = stringAt(map, 'kind');
  if (!isObject || !kind) return undefined;
  if (entry.key === 'kind') return mapSchema && { heading: kind, paragraphs: paragraphsOf(mapSchema) };
  const apiVersion = entry.key === 'apiVersion' ? stringAt(entry.value) : undefined;
  const paragraphs = apiVersion ? describeVersions(splitApiVersion(apiVersion).group, kind, target) : [];
  return paragraphs.length > 0 ? { heading: `Versions of ${kind}`, paragraphs } : undefined;
}

function describeVersions(group: string, kind: string, target: Target): string[] {
  const { discovery } = target;
  const ofKind = discovery?.kinds.filter((served) => served.kind === kind) ?? [];
  const inGroup = ofKind.filter((served) => served.group === group);
  const local = inGroup.length > 0 ? undefined : target.workspaceDefinitionOf(group, kind);
  if (local) {
    const served = local.versions.filter((version) => version.served).map(({ name }) => `${group}/${name}`);
    return [`${local.file} defines ${kind} as ${listOf(served, 'and')}.`, ...describeDefinition(local)];
  }
  // A kind that has moved to another group is shown where it is now.
  const served = (inGroup.length > 0 ? inGroup : ofKind).map(({ apiVersion }) => apiVersion);
  if (!discovery || served.length === 0) return [];
  const definition = target.definitionOf(group, kind);
  return [
    `${describeBasis(discovery.basis)} serves ${kind} as ${listOf(served, 'and')}.`,
    ...(definition
      ? describeDefinition(definition)
      : served.flatMap((apiVersion) => describeDeprecation(apiVersion, target.deprecationOf(apiVersion, kind)))),
  ];
}

function describeDefinition({ group, versions }: Definition): string[] {
  return versions.flatMap(({ name, served, storage, deprecated, deprecationWarning = '' }) => [
    ...(storage ? [`It is stored as ${group}/${name}.`] : []),
    ...(served ? [] : [`${group}/${name} is not served.`]),
    ...describeDeprecation(`${group}/${name}`, served && deprecated ? deprecationWarning : undefined),
  ]);
}

function describeDeprecation(apiVersion: string, warning: string | undefined): string[] {
  return warning === undefined ? [] : [`${apiVersion} is deprecated${warning ? `: ${warning}` : '.'}`];
}
