import { isBuiltInGroup } from '../../model/built-in-groups';
import { type Basis, describeBasis, servedKind, splitApiVersion } from '../../model/discovery';
import type { Manifest, Problem } from '../../model/rule';
import type { Schema } from '../../model/schema/schema';
import type { Target } from '../../model/target';
import { checkApiVersion } from './api-version/check';
import { checkBuiltInValues } from './built-in/check';
import { softenedInImageVolumes } from './built-in/image-volumes';
import { checkScale } from './schema/scale';
import { checkSchema } from './schema/validate';

/** Whether the apiVersion and kind are served. */
export function checkType(manifest: Manifest, target: Target): readonly Problem[] {
  const problems = checkApiVersion(manifest, target);
  return isProvisional(target.discovery?.basis) ? problems.map((problem) => doubtful(problem)) : problems;
}

/** All but the apiVersion and kind. Undefined where nothing is known of what the object must look like. */
export function checkBody(manifest: Manifest, target: Target): readonly Problem[] | undefined {
  const { apiVersion, kind } = manifest;
  if (!target.discovery) return undefined;
  const served = servedKind(target.discovery, apiVersion, kind);
  if (!served) {
    const written = workspaceSchemaOf(manifest, target);
    if (!written) return undefined;
    const problems = checkAgainst(written.schema, manifest, target, false);
    return problems.map((problem) => noted(problem, `Checked against the CRD in ${written.file}.`));
  }

  const schema = target.schemaOf(apiVersion, kind);
  if (!schema) return undefined;
  const keepsStatus = !served.subresources.includes('status');
  const basis = target.schemaBasisOf(apiVersion);
  const problems = checkAgainst(schema, manifest, target, keepsStatus);
  const written = problems.some(isError) ? workspaceSchemaOf(manifest, target) : undefined;
  const refused = written && new Set(checkAgainst(written.schema, manifest, target, keepsStatus).map(placeOf));
  return problems.map((problem) => {
    const based = restingOn(basis, problem);
    // The same commit may upgrade the CRD and its resources.
    const accepted = written && isError(problem) && !refused?.has(placeOf(problem));
    return accepted ? doubtful(noted(based, `The CRD in ${written.file} accepts it, so apply that first.`)) : based;
  });
}

export function isError({ severity }: Problem): boolean {
  return severity === 'error';
}

export function placeOf({ code, span, facts }: Problem): string {
  return `${code} ${span.start} ${span.end} ${facts?.field ?? ''}`;
}

/** A warning at most, with fixes that only a person may choose. */
export function doubtful(problem: Problem): Problem {
  const fixes = problem.fixes?.map((fix) => ({ ...fix, safe: false }));
  return { ...problem, severity: isError(problem) ? 'warning' : problem.severity, fixes };
}

function checkAgainst(schema: Schema, manifest: Manifest, target: Target, keepsStatus: boolean): Problem[] {
  // A CRD is published inline. An aggregated API refers to Go types, and checks its objects as a built-in one does.
  const isAggregated = schema.properties?.spec?.definition !== undefined;
  const custom = !isBuiltInGroup(splitApiVersion(manifest.apiVersion).group) && !isAggregated;
  const problems = checkSchema(manifest, schema, { custom, keepsStatus });
  // Several missing fields share their parent's span, so only the same field counts as a repeat there.
  const keyOf = ({ code, span, facts }: Problem): string =>
    `${span.start} ${span.end} ${code === 'missing-field' ? (facts?.field ?? '') : ''}`;
  const taken = new Set(problems.filter(isError).map(keyOf));
  const values = [...checkBuiltInValues(manifest, target), ...(custom ? checkScale(manifest, target) : [])].filter(
    (problem) => !taken.has(keyOf(problem)),
  );
  const confirmed = new Set(values.map(keyOf));
  const all = [...problems.filter((problem) => !confirmed.has(keyOf(problem))), ...values];
  return custom ? all : softenedInImageVolumes(all, manifest.root);
}

function workspaceSchemaOf(
  { apiVersion, kind }: Manifest,
  target: Target,
): { schema: Schema; file: string } | undefined {
  const { group, version } = splitApiVersion(apiVersion);
  const definition = isBuiltInGroup(group) ? undefined : target.workspaceDefinitionOf(group, kind);
  const schema = definition?.schemaOf(version);
  return definition && schema && { schema, file: definition.file };
}

function restingOn(basis: Basis | undefined, problem: Problem): Problem {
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
