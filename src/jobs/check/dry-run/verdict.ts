// What the server's answer on one object means for the deployment.
import { ApiError, ConnectionError } from '../../../cluster/errors';
import {
  explainRejection,
  isAboutImmutability,
  isInconclusive,
  prerequisiteOf,
  type Rejection,
} from '../../../diagnostics/manifests/dry-run/rejection';
import { shown } from '../../../diagnostics/manifests/dry-run/server-text';
import { explainWarning } from '../../../diagnostics/manifests/dry-run/warning';
import { findObjects } from '../../../model/install';
import type { KubeObject } from '../../../model/object';
import { doubtful, isError, type Problem } from '../../../model/rule';
import { servedKind } from '../../../model/target/discovery';
import { DEFINITION_KIND } from '../../../sources/plain/definitions';
import type { Workspace } from '../../../sources/workspace';
import { stringAt } from '../../../yaml/tree';
import { doubtFromAdmission } from './admission-changes';
import { ask, type Cluster } from './ask';
import { type DeployedWith, deliveryOf } from './delivery';
import type { Reason } from './skipped';
import { obstacleIn } from './values';

export interface Verdict {
  readonly problems: readonly Problem[];
  readonly skipped?: Reason;
  readonly detail?: string;
}

type Dependencies = Cluster & { readonly workspace: Workspace };

/** A request that fails leaves its own object unchecked, and no other. */
export async function verdictOn(object: KubeObject, deployedWith: DeployedWith, deps: Dependencies): Promise<Verdict> {
  try {
    return await judge(object, deployedWith, deps);
  } catch (error) {
    if (!(error instanceof ApiError || error instanceof ConnectionError)) throw error;
    return { problems: [], skipped: 'noAnswer', detail: shown(object, error.message) };
  }
}

async function judge(object: KubeObject, deployedWith: DeployedWith, deps: Dependencies): Promise<Verdict> {
  const { connection, catalog, workspace } = deps;
  const skip = (skipped: Reason): Verdict => ({ problems: [], skipped });
  const obstacle = obstacleIn(object);
  if (obstacle.skipped) return skip(obstacle.skipped);
  const served = servedKind(await catalog.ready(), object.apiVersion, object.kind);
  if (!served) return skip('notServed');
  // A review or a binding cannot be listed.
  if (!served.verbs.includes('list') || !served.verbs.includes('create')) return skip('action');

  const delivery = deliveryOf(object, deployedWith.rendering, connection.namespace);
  const outcome = await ask(deps, object, served, delivery);
  const { rejection, skipped } = outcome;
  const warnings = outcome.warnings.map((text) => explainWarning(object, text, connection.context));
  if (!rejection) return { problems: warnings, skipped };
  if (await awaitsOwnInstall(rejection, deployedWith, workspace)) return skip('prerequisite');
  const doubt =
    outcome.doubt ??
    delivery.doubt ??
    obstacle.doubt ??
    doubtFrom(deployedWith, object, rejection) ??
    (await doubtFromAdmission(
      { object, namespace: delivery.namespace, message: rejection.message },
      deployedWith,
      deps,
    ));
  const refusals = explainRejection(object, rejection, connection.context).map((problem) =>
    doubt && isError(problem)
      ? doubtful({ ...problem, message: `${problem.message.replace(/\.$/, '')}. ${doubt}` })
      : problem,
  );
  return { problems: [...refusals, ...warnings], skipped: isInconclusive(rejection) ? 'refused' : skipped };
}

/** Whether the server lacks an object that the user's own files create. */
async function awaitsOwnInstall(
  rejection: Rejection,
  deployedWith: DeployedWith,
  workspace: Workspace,
): Promise<boolean> {
  const { kind, name } = prerequisiteOf(rejection) ?? {};
  if (name === undefined) return false;
  // Helm, Flux and Argo CD can each create the release's namespace.
  const { rendering } = deployedWith;
  if (kind === 'Namespace' && rendering?.renderer === 'helm' && rendering.namespace === name) return true;
  const kinds = kind === undefined ? undefined : [kind];
  const objects = [...deployedWith.objects, ...(kinds ? await workspace.objects(kinds) : [])];
  return findObjects({ objects }, { kinds, name }).length > 0;
}

function doubtFrom(
  { objects, rendering }: DeployedWith,
  { kind }: KubeObject,
  rejection: Rejection,
): string | undefined {
  const definesIt = (other: KubeObject): boolean =>
    other.kind === DEFINITION_KIND && stringAt(other.root, 'spec', 'names', 'kind') === kind;
  // The rules have judged it by the CRD that comes with it.
  if (rejection.status !== 403 && !rejection.message.includes('denied') && objects.some(definesIt)) {
    return 'Its CRD is applied with it, and may accept this.';
  }
  const mayForce = rendering?.renderer === 'kustomize' && rendering.declaredIn !== undefined;
  return mayForce && isAboutImmutability(rejection.message) ? 'Argo CD or Flux may be set to recreate it.' : undefined;
}
