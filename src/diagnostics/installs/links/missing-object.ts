// `reference-missing`, for an object that no manifest of the install has and that the cluster is not known to hold.
import type { Problem, Proposal } from '../../../model/rule';
import { closestSpelling } from '../../text/spelling';
import { resourceOf } from '../members/creation-hints';
import type { Member } from '../members/member';
import type { Provider } from '../members/member-index';
import type { Reference } from '../members/references';
import { MAX_CANDIDATES, Spellings } from '../members/spellings';
import { isNamespaced, type Surroundings } from '../members/surroundings';
import { changeTo } from './near-miss';

/** A cluster with no class of such a kind picks its controllers and volumes in another way. */
const OPTIONAL_CLASSES = ['StorageClass', 'IngressClass', 'GatewayClass'];
const SISTER_KINDS = [
  ['Role', 'ClusterRole'],
  ['ConfigMap', 'Secret'],
  ['Deployment', 'StatefulSet', 'Rollout'],
];
const HELD_SPELLINGS = new WeakMap<ReadonlySet<string>, Spellings>();

/** `references` are all those by which the member names the object. */
export function checkMissing(member: Member, references: readonly Reference[], around: Surroundings): Problem[] {
  const reference = references.find(({ need }) => need === 'required') ?? references[0];
  if (!reference || isMadeByName(member, reference, around)) return [];
  const { kind, name, namespace, path, otherwise } = reference;
  const held = around.heldNames(reference);
  const isAbsent = held !== undefined && around.isSureOf(name) && (held.size > 0 || !OPTIONAL_CLASSES.includes(kind));
  const isUsable = (provider: Provider): boolean =>
    around.reaches(provider, namespace) && !around.isAlternative(provider.member, member);
  const slip =
    around.nearest((scope) => scope.nearlyNamed(kind, name).filter(isUsable))?.[0]?.name ??
    (isAbsent ? spellingsOf(held).near(name)[0] : undefined);
  if (!slip && !isAbsent) return reference.need === 'required' ? around.noteUnverified(`${kind} ${name}`) : [];
  const [elsewhere] = around.neighbours.flatMap((scope) => scope.named(kind, name));
  if (!slip && !elsewhere && mayDoWithout(member, reference, around)) return [];

  const beside = around.neighbours.flatMap((scope) => scope.ofKind(kind).slice(0, MAX_CANDIDATES).filter(isUsable));
  const near =
    slip ??
    (elsewhere
      ? undefined
      : closestSpelling(
          name,
          beside.map((provider) => provider.name),
        ));
  const place = isNamespaced(kind) ? around.describePlace(namespace) : (around.held?.context ?? '');
  const fact = isAbsent
    ? `${kind} ${name} is neither in this install nor in ${place}, so ${otherwise}.`
    : `${kind} ${name} is not in this install. Unless the cluster has it, ${otherwise}.`;
  const wayOut = near
    ? `Did you mean ${near}?`
    : elsewhere
      ? `The install puts one in namespace ${elsewhere.member.namespace ?? around.defaultNamespace.name}.`
      : (hintAmong(reference, beside, around) ?? 'Add it, or create it before you deploy.');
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

function spellingsOf(names: ReadonlySet<string>): Spellings {
  const spellings = HELD_SPELLINGS.get(names) ?? new Spellings(names);
  HELD_SPELLINGS.set(names, spellings);
  return spellings;
}

/** The object may be of a sister kind, or have been renamed. `beside` are the nearest of the right kind. */
function hintAmong(
  { kind, name }: Reference,
  beside: readonly Provider[],
  { neighbours }: Surroundings,
): string | undefined {
  const sister = SISTER_KINDS.find((kinds) => kinds.includes(kind))?.find((other) =>
    neighbours.some((scope) => scope.named(other, name).length > 0),
  );
  if (sister) return `There is a ${sister} of that name.`;
  const unused = new Set(
    beside.flatMap((provider) => (neighbours.some((scope) => scope.isReferredTo(provider)) ? [] : provider.name)),
  );
  const isOnlyForUse = ['ConfigMap', 'Secret', 'ServiceAccount', 'PersistentVolumeClaim'].includes(kind);
  return isOnlyForUse && unused.size === 1
    ? `Nothing uses the ${kind} ${[...unused].join('')}: was it renamed?`
    : undefined;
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
    around.mayWrite(['create'], resourceOf(kind), member, name, namespace) ||
    scopes.some((scope) => scope.namesakesOf(name).some(isThere))
  );
}

function renaming(references: readonly Reference[], shown: Reference, name: string): Proposal {
  const one = changeTo(shown.path, name);
  if (references.length === 1) return one;
  const changes = references.flatMap(({ path }) => changeTo(path, name).changes);
  return { ...one, title: `${one.title} in ${references.length} places`, changes, otherwise: one };
}
