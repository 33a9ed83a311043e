// `reference-missing`, for an object that no manifest of the install has and that the cluster is not known to hold.
import type { Problem, Proposal } from '../../../model/rule';
import { closestSpelling } from '../../text/spelling';
import { resourceOf } from '../members/making';
import type { Member } from '../members/member';
import type { Reference } from '../members/references';
import { isNamespaced, type Surroundings } from '../members/surroundings';
import { changeTo, isNearMiss, MAX_CANDIDATES } from './near-miss';

/** A cluster with no class of such a kind picks its controllers and volumes in another way. */
const OPTIONAL_CLASSES = ['StorageClass', 'IngressClass', 'GatewayClass'];

/** `references` are all those by which the member names the object. */
export function checkMissing(member: Member, references: readonly Reference[], around: Surroundings): Problem[] {
  const reference = references.find(({ need }) => need === 'required') ?? references[0];
  if (!reference || isMadeByName(member, reference, around)) return [];
  const { kind, name, namespace, path, otherwise } = reference;
  const held = around.heldNames(reference);
  const isAbsent = held !== undefined && around.isSureOf(name) && (held.size > 0 || !OPTIONAL_CLASSES.includes(kind));
  const known = [...namesInInstall(reference, around), ...(isAbsent ? [...held].slice(0, MAX_CANDIDATES) : [])];
  const slip = known.find((other) => isNearMiss(name, other));
  const [elsewhere] = around.neighbours.flatMap((scope) => scope.named(kind, name));
  if (!slip && (!isAbsent || (!elsewhere && mayDoWithout(member, reference, around)))) return [];

  const near = slip ?? (elsewhere ? undefined : closestSpelling(name, known));
  const place = isNamespaced(kind) ? around.describePlace(namespace) : (around.held?.context ?? '');
  const fact = isAbsent
    ? `${kind} ${name} is neither in this install nor in ${place}, so ${otherwise}.`
    : `${kind} ${name} is not in this install. Unless the cluster has it, ${otherwise}.`;
  const wayOut = near
    ? `Did you mean ${near}?`
    : elsewhere
      ? `The install puts one in namespace ${elsewhere.member.namespace ?? around.defaultNamespace.name}.`
      : 'Add it, or create it before you deploy.';
  return [
    {
      code: 'reference-missing',
      severity: 'warning',
      message: `${fact} ${wayOut}`,
      path,
      facts: { kind, name, namespace: isNamespaced(kind) ? around.namespaceInCluster(namespace) : undefined },
      fixes: near ? [renaming(references, reference, near)] : [],
    },
  ];
}

function namesInInstall({ kind, namespace }: Reference, around: Surroundings): string[] {
  return (around.scopes ?? [])
    .flatMap((scope) => scope.ofKind(kind).slice(0, MAX_CANDIDATES))
    .flatMap((provider) => (around.reaches(provider, namespace) ? provider.name : []));
}

/** A hook or a custom resource spells out this very name, or a StatefulSet would give it to a claim. */
function isMadeByName(member: Member, { kind, name, namespace }: Reference, around: Surroundings): boolean {
  // An Ingress has cert-manager make its own Secret, but a pod cannot make what it needs to start.
  const isMaker = (other: Member): boolean => (other !== member || !member.pods) && around.mayBeIn(other, namespace);
  if (around.scopes?.some((scope) => scope.mentioning(name).some(isMaker))) return true;
  const stem = kind === 'PersistentVolumeClaim' ? /^(.+)-\d+$/.exec(name)?.[1] : undefined;
  return (
    stem !== undefined &&
    around.neighbours.some((scope) => scope.ofKind('StatefulSet').some((set) => stem.endsWith(`-${set.name}`)))
  );
}

/** The install works without the object, or something in it may make an object of any name. */
function mayDoWithout(member: Member, { kind, name, namespace, need }: Reference, around: Surroundings): boolean {
  const { neighbours, scopes = [] } = around;
  const isThere = (other: Member): boolean => other !== member && around.mayBeIn(other, namespace);
  // A role is often granted to the account of another product, in case that is installed.
  const isGrant = member.kind.endsWith('RoleBinding') && kind === 'ServiceAccount';
  return (
    need === 'helpful' ||
    (isGrant && !neighbours.some((scope) => scope.workloads().some(isThere)) && namespace !== member.namespace) ||
    neighbours.some((scope) => scope.may('create', resourceOf(kind))) ||
    scopes.some((scope) => scope.namesakesOf(name).some(isThere))
  );
}

function renaming(references: readonly Reference[], shown: Reference, name: string): Proposal {
  const one = changeTo(shown.path, name);
  if (references.length === 1) return one;
  const changes = references.flatMap(({ path }) => changeTo(path, name).changes);
  return { ...one, title: `${one.title} in ${references.length} places`, changes, otherwise: one };
}
