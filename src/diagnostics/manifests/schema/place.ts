import type { KubeObject } from '../../../model/object';
import type { Problem } from '../../../model/rule';
import type { Schema } from '../../../model/target/schema';
import type { Path, YamlEntry, YamlNode } from '../../../yaml/tree';
import type { Budget } from '../cel/budget';

/** One walk of a manifest. */
export interface Walk {
  readonly object: KubeObject;
  readonly problems: Problem[];
  readonly budget: Budget;
}

/** A node beside its schema, and the way to it. */
export interface Place {
  readonly node: YamlNode;
  readonly schema: Schema;
  readonly parent?: Place;
  /** The path of a place that has no parent. */
  readonly base?: Path;
  /** On a place that has no parent: the lowest minor version that the server can have. */
  readonly minorVersion?: number;
  readonly step?: string | number;
  /** Which branch of a template writes its key, where several do. */
  readonly branch?: number;
  /** It is part of a built-in type, which the server validates with Go code and not with this schema. */
  readonly native: boolean;
}

export function placeOfEntry(parent: Place, { key, branch, value }: YamlEntry, schema: Schema): Place {
  return { node: value, schema, parent, step: key, branch, native: isNative(parent, schema) };
}

export function placeOfItem(parent: Place, node: YamlNode, index: number, schema: Schema): Place {
  return { node, schema, parent, step: index, branch: undefined, native: isNative(parent, schema) };
}

/** A CRD's schema is published inline, so a reference within one is to a Go type: its metadata. */
function isNative(parent: Place, schema: Schema): boolean {
  return parent.native || schema.definition !== undefined;
}

/** What a message calls the place: `replicas`, `ports[0]`, or the kind for the object itself. */
export function nameOf({ parent, step }: Place, walk: Walk): string {
  if (!parent) return walk.object.kind;
  return typeof step === 'number' ? `${nameOf(parent, walk)}[${step}]` : (step ?? '');
}

/** As the API server words a path: `spec.ports[0]`. */
export function describePath({ parent, step }: Place): string {
  if (!parent) return '';
  const above = describePath(parent);
  return typeof step === 'number' ? `${above}[${step}]` : `${above}${above && '.'}${step ?? ''}`;
}

export function pathOf({ parent, step, branch, base = [] }: Place): Path {
  if (!parent || step === undefined) return base;
  return [...pathOf(parent), branch === undefined ? step : { key: String(step), branch }];
}

/** All that the verdict on a built-in type's map depends on, beside the map. */
export function inputsOf(place: Place, { object, budget }: Walk): unknown[] {
  return [place.schema, describePath(place), object.partial, object.templated, budget.exhausted];
}

/** Reports an error on the place, unless the problem names another severity or path. */
export function report(walk: Walk, place: Place, problem: Pick<Problem, 'code' | 'message'> & Partial<Problem>): void {
  walk.problems.push({
    severity: 'error',
    path: pathOf(place),
    ...problem,
    facts: { path: describePath(place) || '.', ...problem.facts },
  });
}
