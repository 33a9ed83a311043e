import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import { splitApiVersion } from '../../../model/target/discovery';
import type { ObjectReference } from '../../../model/finding';
import { type GroupResource, type Permission, permissionsOf, type Role } from '../../rbac/policy';
import { hasFinished, type OwnerReference, type Pod } from '../pods/pod';
import type { Selector } from './selector';

/** Who owns a pod. */
export interface PodOwners {
  /** The topmost built-in workload. */
  readonly workload?: OwnerReference;
  /** What owns that workload in turn, such as a custom resource. */
  readonly managedBy?: OwnerReference;
}

/** A role that is bound to a pod's ServiceAccount by name. */
export interface BoundRole {
  readonly role: Role;
  /** The workspace file that it was read from, if not from the cluster. */
  readonly file?: string;
  /** Where its binding has effect. Absent for the whole cluster. */
  readonly namespace?: string;
}

export interface CustomWrite extends Permission, BoundRole {}

export interface Lease {
  readonly namespace: string;
  readonly name: string;
  /** Empty if nobody holds it. */
  readonly holder: string;
  /** By its holder's clock, rounded down to the minute. */
  readonly renewedAt?: number;
  readonly durationMs?: number;
}

/** A pod that may be an operator, with all that is known before its owners are fetched. */
export interface Candidate {
  readonly pod: Pod;
  readonly writes: readonly CustomWrite[];
  /** Its ServiceAccount is `default`, which other workloads use too. */
  readonly sharesAccount: boolean;
  /** Held by this pod or by another replica. */
  readonly lease?: Lease;
  readonly selectors: readonly Selector[];
}

/** A `client` is no operator, but its account has a binding. `other` is any other pod. */
export type PodGroup = 'operator' | 'client' | 'other';

/** How many of a client's replicas are left out. */
export interface UnreadReplicas {
  readonly count: number;
  readonly notReady: number;
}

export interface Operator extends Candidate {
  readonly group: PodGroup;
  readonly unread?: UnreadReplicas;
  readonly workload: ObjectReference;
  readonly evidence: readonly string[];
}

/** Reading is no sign of an operator: OpenShift lets every user watch several custom resources. */
const WRITE_VERBS = new Set(['*', 'create', 'update', 'patch']);
/** These roles may write most custom resources, but they are meant for people and CI jobs. */
export const ROLES_FOR_PEOPLE = new Set(['cluster-admin', 'admin', 'edit']);
/** Custom resources that only deploy a program, which may itself be an operator. */
const DEPLOYERS = new Set([
  'ClusterServiceVersion',
  'ClusterExtension',
  'DeploymentConfig',
  'Rollout',
  'ProviderRevision',
]);
const NAME_LABELS = [
  'control-plane',
  'app.kubernetes.io/component',
  'app.kubernetes.io/name',
  'app',
  'name',
  'k8s-app',
];
/** Kubernetes makes the hash and the random part of a pod's name from an alphabet without vowels. */
const DEPLOYMENT_POD = /^[a-z\d.-]{1,63}-[b-df-hj-np-tv-xz24-9]{6,10}-[b-df-hj-np-tv-xz24-9]{5}(?=-)/;
const USUAL_NAME = /(?:^|-)(?:operator|controller|controller-manager)$/;

/** The custom resources that these roles may write. A wildcard group does not count: it marks an administrator. */
export function customWritesOf(roles: readonly BoundRole[]): CustomWrite[] {
  const isCustom = ({ group, resource }: GroupResource): boolean =>
    group !== '*' && !isBuiltInGroup(group) && /^[^/]+(\/status)?$/.test(resource);
  return roles
    .filter(({ role }) => role.kind !== 'ClusterRole' || !ROLES_FOR_PEOPLE.has(role.name))
    .flatMap(({ role, file, namespace }) =>
      permissionsOf(role.rules)
        .filter((permission) => WRITE_VERBS.has(permission.verb) && isCustom(permission))
        .map((permission) => ({ ...permission, role, file, namespace })),
    );
}

/** client-go's identity is the host name, often followed by an underscore and a random part, or by a dash and more. */
export function holderOf({ holder }: Lease): string {
  return DEPLOYMENT_POD.exec(holder)?.[0] ?? holder.split('_', 1)[0] ?? '';
}

export function workloadOf({ namespace, name }: Pod, { workload, managedBy }: PodOwners): ObjectReference {
  const owner = workload ?? managedBy;
  return { kind: owner?.kind ?? 'Pod', namespace, name: owner?.name ?? name };
}

/** Whether the pod's owners are worth fetching. True for every pod for which `evidenceOf` could find evidence. */
export function mayBeOperator(candidate: Candidate): boolean {
  const { pod } = candidate;
  const name = pod.owner?.name ?? pod.name;
  return evidenceOf(candidate, {}).length > 0 || (isLongRunning(pod) && /operator|controller/.test(name));
}

/** Why a pod counts as an operator, a sentence each. None, if it does not. */
export function evidenceOf(candidate: Candidate, owners: PodOwners): string[] {
  const { pod } = candidate;
  const selected = candidate.selectors
    .filter((selector) => selector.matches(pod.labels))
    .map(({ text }) => `It matches the selector ${text}.`);
  if (!isLongRunning(pod)) return selected;

  const { managedBy } = owners;
  const manager = managedBy && !DEPLOYERS.has(managedBy.kind) ? managedBy : undefined;
  // A pod that an operator manages often looks like one: it has a similar name, holds a lease, and writes to the
  // custom resource that owns it. So those signs do not count for it.
  const signs = manager
    ? []
    : [describeLease(candidate), describeName(pod, owners)].filter((sign) => sign !== undefined);
  const writes = candidate.writes.filter((write) => !manager || !isResourceOf(write, manager));
  // A role on an account that several workloads share would mark all of them.
  const isOwnAccount = !candidate.sharesAccount || signs.length > 0;
  return [...(isOwnAccount ? describeWrites(pod, writes) : []), ...signs, ...selected];
}

/** Leaves out a Job's pod, which often borrows an operator's account, and the control plane's static pods. */
function isLongRunning(pod: Pod): boolean {
  return !hasFinished(pod) && pod.owner?.kind !== 'Job' && pod.owner?.kind !== 'Node';
}

/** Guesses the resource from the kind's English plural, as kubebuilder does, so that no discovery is needed. */
export function isResourceOf(
  { group, resource }: GroupResource,
  { apiVersion, kind }: Omit<OwnerReference, 'name'>,
): boolean {
  const singular = kind.toLowerCase();
  const plurals = ['*', singular, `${singular}s`, `${singular}es`, `${singular.slice(0, -1)}ies`];
  return group === splitApiVersion(apiVersion).group && plurals.includes(resource.replace('/status', ''));
}

function describeWrites({ serviceAccount }: Pod, writes: readonly CustomWrite[]): string[] {
  const [first] = writes;
  if (!first) return [];
  const { role, file } = first;
  const names = writes
    .filter((write) => write.role === role)
    .map(({ group, resource }) => `${resource.replace('/status', '')}.${group}`);
  const distinct = [...new Set(names)];
  const listed = distinct.slice(0, 3).join(', ') + (distinct.length > 3 ? ` and ${distinct.length - 3} more` : '');
  const grantedBy = `${role.kind} ${role.name}${file ? ` in ${file}` : ''}`;
  return [`Its ServiceAccount ${serviceAccount} may write ${listed}, by ${grantedBy}.`];
}

function describeLease({ pod, lease }: Candidate): string | undefined {
  if (!lease) return undefined;
  const holder = holderOf(lease) === pod.name ? 'It' : `Its replica ${holderOf(lease)}`;
  return `${holder} holds the leader lease ${lease.namespace}/${lease.name}.`;
}

function describeName(pod: Pod, owners: PodOwners): string | undefined {
  const label = NAME_LABELS.find((key) => USUAL_NAME.test(pod.labels[key] ?? ''));
  if (label) return `It has the label ${label}=${pod.labels[label] ?? ''}.`;
  const { kind, name = '' } = workloadOf(pod, owners);
  return USUAL_NAME.test(name) ? `${kind} ${name} is named like one.` : undefined;
}
