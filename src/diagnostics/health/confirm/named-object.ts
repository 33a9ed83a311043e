// Entries about one object that they name: it is missing, or it is another release's.
import type { Facts } from '../../../model/finding';
import { type Confirmation, confirmation } from '../confirmation';
import type { ClusterView, TypedName } from './cluster-view';

export function confirmReference(facts: Facts, cluster: ClusterView): Confirmation | undefined {
  const target = typedName(facts, cluster);
  if (!target || 'state' in target) return target;
  const presence = cluster.get('Presence', target);
  if (!presence) return undefined;
  const object = describeObject(facts, target);
  if (presence === 'forbidden') return confirmation('unverified', `You may not read ${object}.`);
  if (presence === 'absent') return confirmation('active', `${object} does not exist.`);
  return facts.key
    ? confirmation('unverified', `${object} exists. Only its name was read, not whether it has the key ${facts.key}.`)
    : confirmation('resolved', `${object} exists now.`);
}

export function confirmOwnership(facts: Facts, cluster: ClusterView): Confirmation | undefined {
  const { release, releaseNamespace } = facts;
  const target = (release ?? releaseNamespace) === undefined ? undefined : typedName(facts, cluster);
  if (!target || 'state' in target) return target;
  const owner = cluster.get('Release', target);
  if (!owner) return undefined;
  const object = describeObject(facts, target);
  if (owner === 'forbidden') return confirmation('unverified', `You may not read ${object}.`);
  if (owner === 'absent') return confirmation('resolved', `${object} is gone, so the release can make it.`);
  if (owner === 'withheld') return confirmation('unverified', `${object} exists. Of a Secret, only the name is read.`);
  if (!owner.name || !owner.namespace) return confirmation('active', `${object} exists, and belongs to no release.`);
  const belongs = `${object} belongs to release ${owner.name} in namespace ${owner.namespace}`;
  // Helm names only the annotations that were wrong, so the other one fitted.
  const fits = (release ?? owner.name) === owner.name && (releaseNamespace ?? owner.namespace) === owner.namespace;
  if (!fits) return confirmation('active', `${belongs}.`);
  return owner.isLabelled
    ? confirmation('resolved', `${belongs} now.`)
    : confirmation('active', `${belongs}, but lacks the label app.kubernetes.io/managed-by=Helm.`);
}

/** Where the cluster keeps the object, or why that is not known. */
function typedName({ kind, name, namespace }: Facts, cluster: ClusterView): TypedName | Confirmation | undefined {
  if (!kind || !name) return undefined;
  const sameKind = cluster.discovery()?.kinds.filter((served) => served.kind === kind) ?? [];
  // An entry gives no group. A core kind is meant if there is one; two other groups leave it open.
  const served = sameKind.find(({ group }) => group === '') ?? sameKind[0];
  if (!served) return undefined;
  if (served.group !== '' && sameKind.some(({ group }) => group !== served.group)) {
    return confirmation('unverified', `Several API groups have a ${kind}, and the entry does not say which it means.`);
  }
  const { apiVersion, resource, namespaced } = served;
  if (!namespaced) return { apiVersion, resource, name };
  return namespace
    ? { apiVersion, resource, namespace, name }
    : confirmation('unverified', `The entry does not give the namespace of ${kind} ${name}.`);
}

function describeObject({ kind = '' }: Facts, { namespace, name }: TypedName): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}
