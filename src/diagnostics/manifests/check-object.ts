import { isBuiltInGroup } from '../../model/target/built-in-groups';
import { type Basis, describeBasis, servedKind, splitApiVersion } from '../../model/target/discovery';
import type { KubeObject } from '../../model/object';
import { doubtful, isError, type Problem } from '../../model/rule';
import type { Schema } from '../../model/target/schema';
import type { Target } from '../../model/target/target';
import { entryOf } from '../../yaml/tree';
import { checkApiVersion } from './api-version/check';
import { checkBuiltInValues } from './built-in/check';
import { softenedInImageVolumes } from './built-in/image-volumes';
import { checkScale } from './schema/scale';
import { checkSchema } from './schema/validate';

/** Whether the apiVersion and kind are served. */
export function checkType(object: KubeObject, target: Target): readonly Problem[] {
  const problems = checkApiVersion(object, target);
  return isProvisional(target.discovery?.basis) ? problems.map((problem) => doubtful(problem)) : problems;
}

/** All but the apiVersion and kind. Undefined where nothing is known of what the object must look like. */
export function checkBody(object: KubeObject, target: Target): readonly Problem[] | undefined {
  const { apiVersion, kind } = object;
  if (!target.discovery) return undefined;
  const served = servedKind(target.discovery, apiVersion, kind);
  if (!served) {
    const written = workspaceSchemaOf(object, target);
    if (!written) return undefined;
    const problems = checkAgainst(written.schema, object, target, false);
    return problems.map((problem) => noted(problem, `Checked against the CRD in ${written.file}.`));
  }

  const schema = target.schemaOf(apiVersion, kind);
  if (!schema) return undefined;
  const keepsStatus = !served.subresources.includes('status');
  const basis = target.schemaBasisOf(apiVersion);
  const problems = checkAgainst(schema, object, target, keepsStatus);
  const written = problems.some(isError) ? workspaceSchemaOf(object, target) : undefined;
  const refused = written && new Set(checkAgainst(written.schema, object, target, keepsStatus).map(problemKey));
  return problems.map((problem) => {
    const based = withBasis(basis, problem);
    // The same commit may upgrade the CRD and its resources.
    const accepted = written && isError(problem) && !refused?.has(problemKey(problem));
    return accepted ? doubtful(noted(based, `The CRD in ${written.file} accepts it, so apply that first.`)) : based;
  });
}

function checkAgainst(schema: Schema, object: KubeObject, target: Target, keepsStatus: boolean): Problem[] {
  // A CRD is published inline. An aggregated API refers to Go types, and checks its objects as a built-in one does.
  const isAggregated = schema.properties?.spec?.definition !== undefined;
  const custom = !isBuiltInGroup(splitApiVersion(object.apiVersion).group) && !isAggregated;
  const problems = checkSchema(object, schema, { custom, keepsStatus });
  const taken = new Set(problems.filter(isError).map(fieldKey));
  const values = [...checkBuiltInValues(object, target), ...(custom ? checkScale(object, target) : [])].filter(
    (problem) => !taken.has(fieldKey(problem)),
  );
  const confirmed = new Set(values.map(fieldKey));
  const all = [...problems.filter((problem) => !confirmed.has(fieldKey(problem))), ...values];
  return custom ? all : softenedInImageVolumes(all, object.root);
}

/** Equal for two problems about the same field. Several missing fields share their parent's path. */
function fieldKey({ code, path, on, facts }: Problem): string {
  return JSON.stringify([path, on === 'key', code === 'missing-field' && facts?.field]);
}

function problemKey(problem: Problem): string {
  return `${problem.code} ${fieldKey(problem)}`;
}

function workspaceSchemaOf(
  { apiVersion, kind }: KubeObject,
  target: Target,
): { schema: Schema; file: string } | undefined {
  const { group, version } = splitApiVersion(apiVersion);
  const definition = isBuiltInGroup(group) ? undefined : target.workspaceDefinitionOf(group, kind);
  const schema = definition?.schemaOf(version);
  return definition && schema && { schema, file: definition.file };
}

function withBasis(basis: Basis | undefined, problem: Problem): Problem {
  if (!basis || basis.source === 'live') return problem;
  const based = noted(problem, `Checked against ${describeBasis(basis)}.`);
  // A newer cluster may have more fields and values, and an older one may demand less.
  return isProvisional(basis) && problem.code !== 'wrong-type' ? doubtful(based) : based;
}

function isProvisional(basis: Basis | undefined): boolean {
  return basis?.source === 'bundled' && basis.provisional === true;
}

function noted(problem: Problem, note: string): Problem {
  return { ...problem, message: `${problem.message} ${note}` };
}

/**
 * Any program may have a config file with an apiVersion. Unlike an object it has no metadata, and no CRD defines it.
 */
export function isUnlistedConfig({ root, apiVersion, kind }: KubeObject, target: Target): boolean {
  const { group } = splitApiVersion(apiVersion);
  if (entryOf(root, 'metadata') || isBuiltInGroup(group)) return false;
  const hasOwnShape = root.entries.length > 2 && !entryOf(root, 'spec');
  if (!hasOwnShape && !/(^|\.)config\./.test(group) && !/Config(uration)?$/.test(kind)) return false;
  const isServed = target.discovery?.kinds.some((served) => served.group === group && served.kind === kind);
  return !isServed && !target.workspaceDefinitionOf(group, kind);
}
