// Everything in a namespace, or in the cluster, that is worth asking about.
import { attemptOf, isReplaced } from '../../../diagnostics/health/objects/attempts';
import { isDeleted } from '../../../diagnostics/health/objects/built-in-status';
import { objectsAt } from '../../../diagnostics/health/objects/fields';
import { ExpectedError } from '../../../model/errors';
import type { ServedKind } from '../../../model/target/discovery';
import type { JsonObject } from '../../../model/target/json';
import { isCustom, listableKinds } from './kinds';
import { describeUnread, type LiveReader, Unread } from './live-reader';
import { itemsOf } from './walk';

/** Each answers for the objects that it owns. */
const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'ReplicationController', 'CronJob', 'Job'];
const WITH_STATE = [
  ...WORKLOADS,
  ...['Pod', 'Service', 'Ingress', 'PersistentVolumeClaim', 'HorizontalPodAutoscaler', 'PodDisruptionBudget'],
  ...['Node', 'Namespace', 'PersistentVolume', 'APIService'],
];
/** These can only be stuck in their deletion, which their metadata shows. */
const WITHOUT_STATE = ['ConfigMap', 'ServiceAccount'];

/** `namespace` is absent for the whole cluster. Rejects if nothing at all may be listed. */
export async function listSubjects(
  reader: LiveReader,
  namespace: string | undefined,
): Promise<{ objects: JsonObject[]; omissions: string[] }> {
  const kinds = listableKinds(reader.discovery).filter(({ namespaced }) => namespaced || !namespace);
  const read = async (served: ServedKind): Promise<readonly JsonObject[] | Unread> => {
    if (isCustom(served) || WITH_STATE.includes(served.kind)) return reader.listAll(served, namespace);
    const listed = await reader.list(served, namespace, { metadataOnly: true });
    return listed instanceof Unread ? listed : listed.filter(isDeleted);
  };
  const lists = await Promise.all(
    kinds
      .filter((served) => isCustom(served) || [...WITH_STATE, ...WITHOUT_STATE].includes(served.kind))
      .map(async (served) => ({ served, listed: await read(served) })),
  );
  const failed = lists.flatMap(({ listed }) => (listed instanceof Unread ? listed : []));
  if (failed.length === lists.length) throw new ExpectedError(describeUnread(failed).join(' '));
  const omissions = [
    ...describeUnread(failed),
    ...reader.discovery.unknown.map(
      (apiVersion) => `Discovery failed for ${apiVersion}, so its kinds were not listed.`,
    ),
  ];

  const all = lists.flatMap(({ served, listed }) =>
    isCustom(served) ? withoutReplaced(itemsOf(listed)) : itemsOf(listed),
  );
  const workloads = lists.filter(({ served }) => !isCustom(served) && WORKLOADS.includes(served.kind));
  const owners = new Set(
    workloads.flatMap(({ listed }) => itemsOf(listed)).map(({ metadata }) => (metadata as JsonObject).uid),
  );
  const isAnsweredFor = (object: JsonObject): boolean =>
    !isDeleted(object) &&
    object.kind !== 'PersistentVolumeClaim' &&
    objectsAt(object, 'metadata', 'ownerReferences').some(({ uid }) => owners.has(uid));
  return { objects: all.filter((object) => !isAnsweredFor(object)), omissions };
}

function withoutReplaced(objects: readonly JsonObject[]): JsonObject[] {
  const attempts = objects.map(attemptOf);
  const known = attempts.filter((attempt) => attempt !== undefined);
  return objects.filter((_, index) => !isReplaced(attempts[index], known));
}
