import type { Manifest, Problem } from '../rule';
import { Budget } from './cel/budget';
import { checkConstraints } from './constraints';
import { decode } from './decode';
import type { Place, Walk } from './place';
import type { Schema } from './schema';

export interface SchemaOptions {
  /** The server enforces a custom resource's schema as written. A built-in kind's only describes its Go type. */
  readonly custom: boolean;
  /** The kind has no status subresource, so the server keeps and validates a new object's status. */
  readonly keepsStatus?: boolean;
}

/** Takes the steps of the API server on create: decode, apply defaults, drop the status, validate. */
export function checkSchema(manifest: Manifest, schema: Schema, { custom, keepsStatus }: SchemaOptions): Problem[] {
  const walk: Walk = { manifest, problems: [], budget: new Budget() };
  const root: Place = { node: manifest.root, schema, native: !custom };
  const node = decode(root, walk);
  if (node.type !== 'map' || (custom && keepsStatus)) {
    checkConstraints({ ...root, node }, walk);
    return walk.problems;
  }
  const entries = node.entries.filter(({ key }) => key !== 'status');
  checkConstraints({ ...root, node: { ...node, entries } }, walk);
  return custom ? walk.problems.map(softenedInStatus) : walk.problems;
}

/** Only server-side apply looks at the types in a custom resource's status before it is dropped. */
function softenedInStatus(problem: Problem): Problem {
  const inStatus = problem.code === 'wrong-type' && /^status($|[.[])/.test(problem.facts?.path ?? '');
  return inStatus ? { ...problem, severity: 'warning' } : problem;
}
