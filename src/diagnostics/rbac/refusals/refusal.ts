import type { Finding, ObjectReference } from '../../../model/finding';
import {
  type Access,
  type Account,
  accountNamed,
  allows,
  type GroupResource,
  isValidResource,
  listsByName,
  type Permission,
  type Rule,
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
  /** Of the objects that were refused, where every entry names one. */
  readonly names?: readonly string[];
  /** The part of a client that asked, where that needs more than the one verb to work. */
  readonly client?: 'informer' | 'leader-election';
  /** The entry gave no method, so the verb is that of a GET. */
  readonly verbAssumed?: boolean;
  /** In a finalizers refusal, what could not be written. */
  readonly dependent?: GroupResource & { readonly name?: string };
}

/** One permission that would end a refusal. */
export interface NeededPermission extends Refusal {
  readonly access: Access;
  /** The log names no account, and `account` is the one that the workspace's workloads run as. */
  readonly accountAssumed?: boolean;
  /** Of `requestsOf`, those that are not known to be allowed. Absent where nothing is known. */
  readonly lacking?: readonly Access[];
  /** In a refused `blockOwnerDeletion`, whose finalizers. `certain` is false for one of several that it may be. */
  readonly owner?: GroupResource & { readonly certain: boolean; readonly clusterScoped: boolean };
  /** The permissions that the other kinds would need, of which the owner might have been one. */
  readonly rivals?: readonly Permission[];
  /** Where the likeliest owner has its rule already, the other kinds that may be the owner. */
  readonly suspects?: readonly GroupResource[];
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
const NAME = /^\w[\w.:@-]{0,252}$/;
const PATH = /^\/[\w./-]{0,252}$/;

const CLIENT_VERBS = { informer: ['list', 'watch'], 'leader-election': ['get', 'create', 'update'] };

/** Undefined if the entry does not say, in valid names, what was refused. */
export function refusalOf({ code, facts = {} }: Finding, pod: RefusedPod | undefined): Refusal | undefined {
  const { user, verb = '', resource = '', group = '', namespace, nonResourceURL } = facts;
  const written = (facts.names ?? facts.name)?.split(' ');
  const names = written?.every((one) => NAME.test(one)) ? written : undefined;
  const [name] = names ?? [];
  if (facts.incomplete || (namespace !== undefined && !NAMESPACE.test(namespace))) return undefined;
  const own = pod && { namespace: pod.namespace, name: pod.serviceAccount };
  const account = user === undefined ? own : accountNamed(user);
  const isOtherUser = !account || (own && userOf(own) !== user);
  const who = {
    account,
    otherUser: isOtherUser ? user : undefined,
    workload: pod && (pod.workload ?? { kind: 'Pod', name: pod.name }),
  };
  const client = facts.informer ? 'informer' : facts.leaderElection ? 'leader-election' : undefined;
  const refusal: Refusal = {
    ...who,
    namespace,
    names,
    client,
    verbAssumed: facts.verbAssumed !== undefined && user === undefined,
  };
  const target = isValidResource({ group, resource }) ? { group, resource } : undefined;

  if (code === 'finalizers-forbidden') {
    if (facts.wording !== 'ownerRef') return { ...refusal, names: undefined, dependent: target && { ...target, name } };
    return (
      target && { ...refusal, names: undefined, dependent: target, access: { ...target, verb: 'delete', namespace } }
    );
  }
  if (nonResourceURL !== undefined) {
    const isPath = URL_VERBS.has(verb) && PATH.test(nonResourceURL);
    return isPath ? { ...refusal, access: { verb, group: '', resource: nonResourceURL } } : undefined;
  }
  return target && VERBS.has(verb) ? { ...refusal, access: { ...target, verb, namespace, name } } : undefined;
}

/**
 * The refused request, and those that its client makes next. An informer that is granted only `list` would be refused
 * `watch`, and a leader that may get its lease would be refused its creation or its renewal.
 */
export function requestsOf({ access, client, names }: NeededPermission): Access[] {
  const sequence = client ? CLIENT_VERBS[client] : [];
  const verbs = sequence.includes(access.verb) ? sequence.slice(sequence.indexOf(access.verb)) : [access.verb];
  return verbs.flatMap((verb) =>
    // The authorizer does not see the name of an object that is being created.
    verb === 'create' && verb !== access.verb
      ? { ...access, verb, name: undefined }
      : (names ?? [access.name]).map((name) => ({ ...access, verb, name })),
  );
}

/** A refused `create` names no lease, so the `update` that follows it is taken to be for one that a rule names. */
export function isCoveredByName(
  { access, client }: NeededPermission,
  request: Access,
  rules: readonly Rule[],
): boolean {
  const unnamed = rules.map((rule) => ({ ...rule, resourceNames: [] }));
  return (
    client === 'leader-election' && access.verb === 'create' && request.verb === 'update' && allows(unnamed, request)
  );
}

/**
 * What a fix grants, beside the rules that the account `has`. Where those list the resource by name, so does the fix.
 * An informer's `list` also brings `get`, which shows nothing that a list does not.
 */
export function permissionsFor(need: NeededPermission, has: readonly Rule[] = []): Permission[] {
  const byName = listsByName(has, need.access);
  return (need.lacking ?? requestsOf(need)).flatMap(({ verb, group, resource, name }) =>
    (need.client === 'informer' && verb === 'list' ? ['get', verb] : [verb]).map((each) => ({
      verb: each,
      group,
      resource,
      ...(byName && name !== undefined && { name }),
    })),
  );
}

/** The `--grant` values that name this refusal. The first is the one to suggest. */
export function grantsNaming({ verb, group, resource }: Permission): [string, ...string[]] {
  const qualified = `${verb}:${resource.replace(/$|\//, (rest) => `.${group}${rest}`)}`;
  // A wildcard group must be named, since `list:pods` does not mean pods in every group.
  return [group === '*' ? qualified : `${verb}:${resource}`, qualified, `${verb}:${resource}.${group}`];
}
