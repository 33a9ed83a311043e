import type { KubeObject } from '../../../model/object';
import type { Problem } from '../../../model/rule';
import type { Schema } from '../../../model/target/schema';
import type { Path, YamlNode } from '../../../yaml/tree';
import { Budget, COST_LIMIT } from '../cel/budget';
import { checkConstraints } from './constraints';
import { decode } from './decode';
import { type Place, report, type Walk } from './place';

const TOO_COSTLY = `The CRD's defaults and CEL rules pass the limit of ${COST_LIMIT} steps on this object, so not all were checked.`;

interface SchemaOptions {
  /** The server enforces a custom resource's schema as written. A built-in kind's only describes its Go type. */
  readonly custom: boolean;
  /** The kind has no status subresource, so the server keeps and validates a new object's status. */
  readonly keepsStatus?: boolean;
  /** Where the tree stands in its object, if it is only a part of one. */
  readonly base?: Path;
  /** The lowest that the server can have. By default it is taken to be the newest. */
  readonly minorVersion?: number;
}

/** Takes the steps of the API server on create: decode, apply defaults, drop the status, validate. */
export function checkSchema(
  object: KubeObject,
  schema: Schema,
  { custom, keepsStatus, base, minorVersion }: SchemaOptions,
): Problem[] {
  const walk: Walk = { object, problems: [], budget: new Budget() };
  const root: Place = { node: object.root, schema, native: !custom, base, minorVersion };
  const node = decode(root, walk);
  const dropsStatus = !(custom && keepsStatus);
  checkConstraints({ ...root, node: dropsStatus ? withoutStatus(node) : node }, walk);
  if (walk.budget.exhausted) report(walk, root, { code: 'limit-exceeded', severity: 'warning', message: TOO_COSTLY });
  return custom && dropsStatus ? walk.problems.map(softenedInStatus) : walk.problems;
}

function withoutStatus(node: YamlNode): YamlNode {
  return node.type === 'map' ? { ...node, entries: node.entries.filter(({ key }) => key !== 'status') } : node;
}

/** Only server-side apply looks at the types in a custom resource's status before it is dropped. */
function softenedInStatus(problem: Problem): Problem {
  const inStatus = problem.code === 'wrong-type' && /^status($|[.[])/.test(problem.facts?.path ?? '');
  return inStatus ? { ...problem, severity: 'warning' } : problem;
}
