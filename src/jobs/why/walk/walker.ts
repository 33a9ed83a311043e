import { isDeleted, ownStatusOf } from '../../../diagnostics/health/objects/built-in-status';
import { textAt } from '../../../diagnostics/health/objects/fields';
import type { Status } from '../../../diagnostics/health/objects/status';
import { type Trail, trailOf } from '../../../diagnostics/health/objects/trail';
import { type ServedKind, splitApiVersion } from '../../../model/target/discovery';
import type { JsonObject } from '../../../model/target/json';
import { explainClaim } from './claims';
import { hasStatus } from './kinds';
import { explainNamespace } from './namespaces';
import { explainPod } from './pods';
import { explainResource } from './resources';
import { explainService } from './services';
import type { Walk } from './walk';
import { explainCronJob, explainDeployment, explainJob, explainReplicas } from './workloads';

type Step = (walk: Walk, object: JsonObject, own: Status) => Promise<Trail>;

/** By `Kind.group`. */
const STEPS = new Map<string, Step>([
  ['Deployment.apps', explainDeployment],
  ...['ReplicaSet.apps', 'StatefulSet.apps', 'DaemonSet.apps', 'ReplicationController.'].map(
    (kind) => [kind, explainReplicas] as const,
  ),
  ['Job.batch', explainJob],
  ['CronJob.batch', explainCronJob],
  ['Pod.', explainPod],
  ['Service.', explainService],
  ['PersistentVolumeClaim.', explainClaim],
  ['Namespace.', explainNamespace],
]);
/** These know what a deletion waits for. */
const FOLLOWS_DELETION: readonly Step[] = [explainClaim, explainNamespace];
const MAX_DEPTH = 10;
const NOTHING: Trail = { chain: [], findings: [], omissions: [] };

/** `above` are the objects that led here. Owners and references can form a circle. */
export async function walkFrom(
  tools: Omit<Walk, 'follow'>,
  object: JsonObject,
  above: readonly unknown[] = [],
): Promise<Trail> {
  const uid = textAt(object, 'metadata', 'uid') ?? object;
  const { group } = splitApiVersion(textAt(object, 'apiVersion') ?? '');
  const served = tools.reader.kind({ group, kind: textAt(object, 'kind') ?? '' });
  if (!served || above.includes(uid) || above.length > MAX_DEPTH) return NOTHING;
  const walk: Walk = { ...tools, follow: (next) => walkFrom(tools, next, [...above, uid]) };
  const own = ownStatus(served, object, tools.now);
  const step = STEPS.get(`${served.kind}.${group}`);
  if (!step) return explainResource(walk, served, object, own);
  if (step !== explainPod)
    return isDeleted(object) && !FOLLOWS_DELETION.includes(step) ? trailOf(object, own) : step(walk, object, own);
  // A pod is reached from its workload and from each of its Services, and its logs are read once.
  return tools.reader.remember(`trail ${textAt(object, 'metadata', 'uid') ?? ''}`, () => step(walk, object, own));
}

export function ownStatus(served: ServedKind, object: JsonObject, now: number): Status {
  return ownStatusOf(object, { hasStatus: hasStatus(served), now });
}
