import type { Finding, ObjectReference } from '../../../model/finding';
import {
  type Access,
  type Account,
  accountNamed,
  type GroupResource,
  isValidResource,
  type Permission,
  userOf,
} from '../policy';

/** What a log entry says was refused, with nothing in it that is not a valid name. */
export interface Refusal {
  /** The account that was refused. Absent where a saved log names none, or where `otherUser` is no ServiceAccount. */
  readonly account?: Account;
  /** The user that the log names, if a permission may not be proposed for it. */
  readonly otherUser?: string;
  readonly workload?: ObjectReference;
  readonly namespace?: string;
  /** Absent for a refused `blockOwnerDeletion`, whose owner is yet to be found. */
  readonly access?: Access;
  readonly informer: boolean;
  /** In a finalizers refusal, what could not be written. */
  readonly dependent?: GroupResource;
}

/** One permission that would end a refusal. */
export interface NeededPermission extends Refusal {
  readonly access: Access;
  /** In a refused `blockOwnerDeletion`, whose finalizers. `certain` is false for one of several that it may be. */
  readonly owner?: GroupResource & { readonly certain: boolean; readonly clusterScoped: boolean };
  /** The permissions that the other kinds would need, of which the owner might have been one. */
  readonly rivals?: readonly Permission[];
}

export interface RefusedPod {
  readonly namespace: string;
  readonly name: string;
  readonly serviceAccount: string;
  readonly workload?: ObjectReference;
}

// An access review denies a verb that does not exist too, so a verb from a log must be one of these.
const VERBS = new Set(
  '* get list watch create update patch delete deletecollection use bind escalate impersonate approve sign attest proxy'.split(
    ' ',
  ),
);
const URL_VERBS = new Set('get head options post put patch delete'.split(' '));
const NAMESPACE = /^[a-z0-9][a-z0-9-]{0,62}$/;
const PATH = /^\/[\w./-]{0,252}$/;

/** Undefined if the entry does not say, in valid names, what was refused. */
export function refusalOf({ code, facts = {} }: Finding, pod: RefusedPod | undefined): Refusal | undefined {
  const { user, verb = '', resource = '', group = '', namespace, name, nonResourceURL } = facts;
  if (facts.incomplete || (namespace !== undefined && !NAMESPACE.test(namespace))) return undefined;
  const own = pod && { namespace: pod.namespace, name: pod.serviceAccount };
  const account = user === undefined ? own : accountNamed(user);
  const isOtherUser = !account || (own && userOf(own) !== user);
  const who = {
    account,
    otherUser: isOtherUser ? user : undefined,
    workload: pod && (pod.workload ?? { kind: 'Pod', name: pod.name }),
  };
  const refusal = { ...who, namespace, informer: facts.informer === 'true' };
  const target = isValidResource({ group, resource }) ? { group, resource } : undefined;

  if (code === 'finalizers-forbidden') {
    if (facts.wording !== 'ownerRef') return { ...refusal, dependent: target };
    return target && { ...refusal, dependent: target, access: { ...target, verb: 'delete', namespace } };
  }
  if (nonResourceURL !== undefined) {
    const isPath = URL_VERBS.has(verb) && PATH.test(nonResourceURL);
    return isPath ? { ...refusal, access: { verb, group: '', resource: nonResourceURL } } : undefined;
  }
  return target && VERBS.has(verb) ? { ...refusal, access: { ...target, verb, namespace, name } } : undefined;
}

/** An informer that is granted only `list` would be refused `watch` next, so it gets all three verbs. */
export function permissionsFor({ access: { verb, group, resource }, informer }: NeededPermission): Permission[] {
  return (informer && verb === 'list' ? ['get', 'list', 'watch'] : [verb]).map((each) => ({
    verb: each,
    group,
    resource,
  }));
}

/** The `--grant` values that name this refusal. The first is the one to suggest. */
export function grantsNaming({ verb, group, resource }: Permission): [string, ...string[]] {
  const qualified = `${verb}:${resource.replace(/$|\//, (rest) => `.${group}${rest}`)}`;
  // A wildcard group must be named, since `list:pods` does not mean pods in every group.
  return [group === '*' ? qualified : `${verb}:${resource}`, qualified, `${verb}:${resource}.${group}`];
}
