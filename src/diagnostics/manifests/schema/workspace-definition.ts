import type { KubeObject } from '../../../model/object';
import { doubtful, isError, type Problem } from '../../../model/rule';
import { splitApiVersion } from '../../../model/target/discovery';
import type { Schema } from '../../../model/target/schema';
import type { WorkspaceDefinition } from '../../../model/target/target';

/**
 * Judges a custom resource by the cluster's CRD and by the workspace's. What only one of them refuses is a warning,
 * since either may be the one in force when the object is applied.
 */
export function checkAgainstBoth(
  object: KubeObject,
  served: Schema,
  written: WorkspaceDefinition,
  check: (schema: Schema) => Problem[],
): Problem[] {
  const { version } = splitApiVersion(object.apiVersion);
  const ofCluster = check(served);
  // A CRD of v1beta1 is an old copy, which no server from 1.22 on would take.
  if (written.legacy) return ofCluster;
  if (!written.versions.some(({ name, served }) => name === version && served)) {
    return [...ofCluster, versionDropped(object, written)];
  }
  const schema = written.schemaOf(version);
  if (!schema) return ofCluster;

  const ofWorkspace = check(schema).filter(isError);
  const [inCluster, inWorkspace] = [new Set(ofCluster.map(placeOf)), new Set(ofWorkspace.map(placeOf))];
  return [
    ...ofCluster.map((problem) =>
      isError(problem) && !inWorkspace.has(placeOf(problem)) ? noted(problem, applyFirst(written)) : problem,
    ),
    ...ofWorkspace
      .filter((problem) => !inCluster.has(placeOf(problem)))
      .map((problem) => noted(problem, `The CRD in ${written.file} says so, and the cluster's own schema does not.`)),
  ];
}

function applyFirst({ file }: WorkspaceDefinition): string {
  const helm = /(^|\/)crds\//.test(file) ? " Helm does not upgrade a chart's crds/." : '';
  return `The CRD in ${file} accepts it, so the cluster's CRD seems older: apply that file first.${helm}`;
}

function versionDropped({ apiVersion, kind }: KubeObject, { file }: WorkspaceDefinition): Problem {
  return {
    code: 'api-deprecated',
    severity: 'warning',
    message: `The cluster serves ${kind} as ${apiVersion}, but the CRD in ${file} does not.`,
    path: ['apiVersion'],
    on: 'value',
    facts: { kind, apiVersion },
  };
}

/** Several missing fields share their parent's path. */
function placeOf({ code, path, facts }: Problem): string {
  return JSON.stringify([path, code === 'missing-field' && facts?.field]);
}

function noted(problem: Problem, note: string): Problem {
  return doubtful({ ...problem, message: `${problem.message} ${note}` });
}
