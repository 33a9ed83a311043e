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
import { leastMinorVersion } from './built-in/release';
import { judgedByNearest } from './api-version/nearest-releases';
import { softenedIfNewer } from './releases/newer';
import { checkScale } from './schema/scale';
import { checkSchema } from './schema/validate';
import { checkAgainstBoth } from './schema/workspace-definition';
import { softenedWhereStored } from './tolerated';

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
  const { group, version } = splitApiVersion(apiVersion);
  if (!served) {
    const written = target.workspaceDefinitionOf(group, kind);
    const schema = written?.schemaOf(version);
    if (!written || !schema) return undefined;
    const problems = withValueRules(checkSchema(object, schema, { custom: true }), object, target, true);
    return problems.map((problem) => noted(problem, `Checked against the CRD in ${written.file}.`));
  }

  if (target.nearest) return judgedByNearest(target, (release) => checkServed(object, release));
  const basis = target.schemaBasisOf(apiVersion);
  const schema = basis?.source === 'bundled' ? target.schemaOf(apiVersion, kind) : undefined;
  return checkServed(object, target)?.map((problem) => {
    const based = withBasis(basis, problem);
    return schema ? softenedIfNewer(based, object, schema) : based;
  });
}

function checkServed(object: KubeObject, target: Target): readonly Problem[] | undefined {
  const { apiVersion, kind } = object;
  const served = servedKind(target.discovery, apiVersion, kind);
  const schema = target.schemaOf(apiVersion, kind);
  if (!served || !schema) return undefined;
  const custom = comesFromDefinition(object, schema);
  const keepsStatus = !served.subresources.includes('status');
  const minorVersion = leastMinorVersion(target.discovery);
  const written = custom ? target.workspaceDefinitionOf(served.group, kind) : undefined;
  return softenedWhereStored(object, target, custom ? schema : undefined, (copy) => {
    const check = (one: Schema): Problem[] => checkSchema(copy, one, { custom, keepsStatus, minorVersion });
    const ofSchema = written ? checkAgainstBoth(copy, schema, written, check) : check(schema);
    return withValueRules(ofSchema, copy, target, custom);
  });
}

/**
 * A CRD's schema is published inline, under its reversed group, its version and its kind. An aggregated API names and
 * refers to Go types, and checks its objects as a built-in one does.
 */
function comesFromDefinition({ apiVersion, kind }: KubeObject, { definition, properties }: Schema): boolean {
  const { group, version } = splitApiVersion(apiVersion);
  if (isBuiltInGroup(group)) return false;
  const name = [...group.split('.').reverse(), version, kind].join('.');
  const refersToTypes = Object.entries(properties ?? {}).some(([key, field]) => key !== 'metadata' && field.definition);
  return (definition ?? name) === name && !refersToTypes;
}

function withValueRules(problems: Problem[], object: KubeObject, target: Target, custom: boolean): Problem[] {
  const taken = new Set(problems.filter(isError).map(fieldKey));
  const ofSchema = new Map(problems.map((problem) => [fieldKey(problem), problem]));
  // A kind may allow less than the field's enum does, as a Deployment does of restartPolicy.
  const isNarrower = (problem: Problem): boolean => {
    const [own, other] = [problem, ofSchema.get(fieldKey(problem))].map((one) => one?.fixes?.length ?? 0);
    return isError(problem) && problem.code === 'invalid-value' && Boolean(own && other && own < other);
  };
  const values = [...checkBuiltInValues(object, target), ...(custom ? checkScale(object, target) : [])].filter(
    (problem) => !taken.has(fieldKey(problem)) || isNarrower(problem),
  );
  const confirmed = new Set(values.map(fieldKey));
  const all = [...problems.filter((problem) => !confirmed.has(fieldKey(problem))), ...values];
  return custom ? all : softenedInImageVolumes(all, object.root);
}

/** Equal for two problems about the same field. Several missing fields share their parent's path. */
function fieldKey({ code, path, on, facts }: Problem): string {
  return JSON.stringify([path, on === 'key', code === 'missing-field' && facts?.field]);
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
