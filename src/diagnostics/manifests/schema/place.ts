import type { Manifest, Problem } from '../../../model/rule';
import type { Schema } from '../../../model/schema/schema';
import type { Span } from '../../../yaml/text';
import type { YamlEntry, YamlNode } from '../../../yaml/tree';
import type { Budget } from '../cel/budget';

/** One walk of a manifest. */
export interface Walk {
  readonly manifest: Manifest;
  readonly problems: Problem[];
  readonly budget: Budget;
}

/** A node beside its schema, and the way to it. */
export interface Place {
  readonly node: YamlNode;
  readonly schema: Schema;
  readonly parent?: Place;
  readonly step?: string | number;
  readonly keySpan?: Span;
  /** The server reads it into a Go type and checks it with Go code, so its schema describes it but does not decide. */
  readonly native: boolean;
}

export function placeOfEntry(parent: Place, { key, keySpan, value }: YamlEntry, schema: Schema): Place {
  return { node: value, schema, parent, step: key, keySpan, native: isNative(parent, schema) };
}

export function placeOfItem(parent: Place, node: YamlNode, index: number, schema: Schema): Place {
  return { node, schema, parent, step: index, keySpan: undefined, native: isNative(parent, schema) };
}

/** A CRD's schema is published inline, so a reference within one is to a Go type: its metadata. */
function isNative(parent: Place, schema: Schema): boolean {
  return parent.native || schema.definition !== undefined;
}

/** What a message calls the place: `replicas`, `ports[0]`, or the kind for the object itself. */
export function nameOf({ parent, step }: Place, walk: Walk): string {
  if (!parent) return walk.manifest.kind;
  return typeof step === 'number' ? `${nameOf(parent, walk)}[${step}]` : (step ?? '');
}

export function pathOf({ parent, step }: Place): string {
  if (!parent) return '';
  const above = pathOf(parent);
  return typeof step === 'number' ? `${above}[${step}]` : `${above}${above && '.'}${step ?? ''}`;
}

/** A value on one line is underlined itself, and anything larger by its key: never a whole block. */
export function underline({ node, keySpan }: Place, { manifest }: Walk): Span {
  const head = headOf(node);
  const lineEnd = manifest.document.text.slice(head.start, head.end).search(/[\r\n]/);
  if (keySpan && (node.type !== 'scalar' || lineEnd >= 0 || head.start === head.end)) return keySpan;
  return lineEnd < 0 ? head : { start: head.start, end: head.start + lineEnd };
}

function headOf(node: YamlNode): Span {
  if (node.type === 'map') return node.entries[0]?.keySpan ?? node.span;
  return node.type === 'list' && node.items[0] ? headOf(node.items[0]) : node.span;
}

/** Reports an error on the place, unless the problem names another severity or span. */
export function report(walk: Walk, place: Place, problem: Pick<Problem, 'code' | 'message'> & Partial<Problem>): void {
  walk.problems.push({
    severity: 'error',
    span: problem.span ?? underline(place, walk),
    ...problem,
    facts: { path: pathOf(place) || '.', ...problem.facts },
  });
}
