// `reference-missing`: an object names another that neither its install nor the cluster has.
import type { Problem } from '../../../model/rule';
import { nodeOf } from '../../../yaml/value';
import { closestSpelling } from '../../text/spelling';
import { resourceOf } from '../members/making';
import type { Member } from '../members/member';
import { type Content, contentOf } from '../members/provided';
import type { Reference } from '../members/references';
import { changeTo, isNearMiss, MAX_CANDIDATES } from './near-miss';
import { isNamespaced, type Surroundings } from '../members/surroundings';
import { checkKeys } from './keys';
import { checkBackendPort } from './ports';

/** Kubernetes or OpenShift makes these by itself. */
const ALWAYS_THERE =
  /^(ServiceAccount default|ConfigMap (kube-root-ca|openshift-service-ca)\.crt|Service kubernetes|ClusterRole (cluster-admin|admin|edit|view)|PriorityClass system-(cluster|node)-critical)$/;
/** A cluster with no class of such a kind picks its controllers and volumes in another way. */
const OPTIONAL_CLASSES = ['StorageClass', 'IngressClass', 'GatewayClass'];

export function checkReferences(member: Member, around: Surroundings): Problem[] {
  return member.references.flatMap((reference) => {
    const { kind, name, need, keys, port } = reference;
    if (need === 'optional' || ALWAYS_THERE.test(`${kind} ${name}`)) return [];
    const namespace = reference.namespace ?? member.namespace;
    const providers = around.providersOf(kind, name, namespace);
    if (!providers) return [];
    const isThere = providers.length > 0 || heldNames(reference, namespace, around)?.has(name) === true;
    if (!isThere) return missing(member, reference, namespace, around) ?? [];
    if (keys.length === 0 && !port) return [];
    const contents = providers.length > 0 ? providers : heldContent(reference, namespace, around);
    const owner = `${kind} ${name}${providers.length > 0 ? '' : ` in ${around.held?.context ?? ''}`}`;
    return [...checkKeys(reference, owner, contents, around), ...checkBackendPort(reference, owner, contents)];
  });
}

export function heldNames(
  reference: Reference,
  namespace: string | undefined,
  around: Surroundings,
): ReadonlySet<string> | undefined {
  return around.held?.namesOf(reference, around.namespaceInCluster(namespace));
}

/** Nothing for a Secret, which is known by its name only. */
export function heldContent({ kind, name }: Reference, namespace: string | undefined, around: Surroundings): Content[] {
  const object = around.held?.objectOf({ apiVersion: 'v1', kind }, around.namespaceInCluster(namespace), name);
  return typeof object === 'object' ? [contentOf(nodeOf(object), kind)] : [];
}

function missing(
  member: Member,
  reference: Reference,
  namespace: string | undefined,
  around: Surroundings,
): Problem | undefined {
  const { kind, name, path, otherwise } = reference;
  const scopes = around.scopes ?? [];
  const isMaker = (other: Member): boolean => other !== member && around.mayBeIn(other, namespace);
  if (
    scopes.some((scope) => scope.mentioning(name).some((other) => isMaker(other) || other.kind === 'Ingress')) ||
    isClaimOfStatefulSet(reference, around)
  ) {
    return undefined;
  }
  const written = scopes.flatMap((scope) =>
    scope
      .ofKind(kind)
      .slice(0, MAX_CANDIDATES)
      .filter((provider) => around.reaches(provider, namespace))
      .map((provider) => provider.name),
  );
  const held = heldNames(reference, namespace, around);
  const isAbsent = held !== undefined && around.isSureOf(name) && (held.size > 0 || !OPTIONAL_CLASSES.includes(kind));
  const known = isAbsent ? [...written, ...[...held].slice(0, MAX_CANDIDATES)] : written;
  const slip = known.find((other) => isNearMiss(name, other));
  const [elsewhere] = around.neighbours.flatMap((scope) => scope.named(kind, name));
  if (!slip) {
    const mayBeMade =
      around.neighbours.some((scope) => scope.may('create', resourceOf(kind))) ||
      scopes.some((scope) => scope.namesakesOf(name).some(isMaker));
    // A role is often granted to the account of another product, in case that is installed.
    const isForOthers =
      member.kind.endsWith('RoleBinding') &&
      kind === 'ServiceAccount' &&
      !around.neighbours.some((scope) => scope.workloads().some(isMaker));
    if (!isAbsent || (!elsewhere && (mayBeMade || isForOthers || reference.need === 'helpful'))) return undefined;
  }

  const near = slip ?? closestSpelling(name, known);
  const place = isNamespaced(kind) ? around.describePlace(namespace) : (around.held?.context ?? '');
  const fact = isAbsent
    ? `Neither this install nor ${place} has the ${kind} ${name}, so ${otherwise}.`
    : `This install has no ${kind} ${name}. Unless the cluster has one, ${otherwise}.`;
  const wayOut = near
    ? `Did you mean ${near}?`
    : elsewhere
      ? `The install puts one in namespace ${elsewhere.member.namespace ?? around.defaultNamespace.name}.`
      : 'Add it, or create it before you deploy.';
  return {
    code: 'reference-missing',
    severity: 'warning',
    message: `${fact} ${wayOut}`,
    path,
    facts: { kind, name, namespace: isNamespaced(kind) ? around.namespaceInCluster(namespace) : undefined },
    fixes: near ? [changeTo(path, near)] : [],
  };
}

/** A StatefulSet names each claim after its template, itself and the pod's ordinal. */
function isClaimOfStatefulSet({ kind, name }: Reference, around: Surroundings): boolean {
  const stem = kind === 'PersistentVolumeClaim' ? /^(.+)-\d+$/.exec(name)?.[1] : undefined;
  return around.neighbours.some(
    (scope) => stem && scope.ofKind('StatefulSet').some((set) => stem.endsWith(`-${set.name}`)),
  );
}
