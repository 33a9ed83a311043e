import type { Finding, RelatedLocation } from '../../../model/finding';
import { finalizersForbidden } from '../../logs/classes/finalizers';
import { resolved, wordsFor } from '../../logs/describe';
import { allOf, anyOf } from '../../text/lists';
import { shellWord } from '../../text/shell';
import { finalizersOf } from '../controlled-resources';
import type { SourceObject } from '../install-policy';
import type { Access, ClusterPolicy } from '../policy';
import { describeAccount, describeObject, describeResource, describeScope } from '../wording';
import type { Analysis } from './analysis';
import type { Owner } from './owners';
import type { NeededPermission, Refusal } from './refusal';

/** What became of one permission that a refusal may be about. */
export interface PermissionStatus {
  readonly need: NeededPermission;
  readonly owner?: Owner;
  /** A string says why there was no review. Absent where there is no cluster, or no account to ask about. */
  readonly review?: { readonly allowed: boolean; readonly by: string; readonly remark?: string } | string;
  /** Absent if it is allowed now, or if nothing may be proposed. */
  readonly analysis?: Analysis;
  readonly policy?: ClusterPolicy;
  /** The other refusals of the log that have the same cause. */
  readonly alsoRefused?: readonly NeededPermission[];
}

const OWNER_SOURCES: Record<Owner['from'], string> = {
  log: 'The log names the owner',
  events: 'Warning events with the same message name the owner',
  metrics: "Going by its name, the object serves the operator's own metrics, so the owner is",
  reads: 'Going by the custom resources that the account may read, the owner is',
  status: 'Going by the statuses that the account may update, the owner is',
};

/** The finding with what the cluster and the workspace add to it. Its fixes are attached later. */
export function explained<T extends Finding>(finding: T, refusal: Refusal, outcomes: readonly PermissionStatus[]): T {
  const answers = new Set(outcomes.map(({ review }) => (typeof review === 'object' ? review.allowed : undefined)));
  const [allowed] = answers.size === 1 ? answers : [];
  const analyses = outcomes.flatMap(({ analysis }) => analysis ?? []);
  const state = stateOf(allowed, refusal, analyses);
  const [only] = outcomes.length === 1 ? outcomes : [];
  const { analysis, owner } = only ?? {};

  const evidence = [
    ...describeOwners(outcomes),
    ...outcomes.flatMap(describeAssumedAccount),
    ...outcomes.flatMap(describeReview),
    ...outcomes.flatMap(describeSuspects),
    ...(refusal.verbAssumed ? ['The entry gives the URL but not the method, so a GET is assumed.'] : []),
    ...(only ? [] : analyses.map(({ cause }) => cause)),
    ...describeOtherUser(refusal),
    ...outcomes.flatMap((outcome) => (outcome.analysis ? describeHidden(outcome.policy) : [])),
  ];
  const facts = {
    ...finding.facts,
    ...(owner && { ownerGroup: owner.group, ownerResource: owner.resource }),
    ...(owner?.namespace && { namespace: finding.facts?.namespace ?? owner.namespace }),
    ...(owner?.kind && { ownerKind: owner.kind }),
    ...(owner?.apiVersion && { ownerApiVersion: finding.facts?.ownerApiVersion ?? owner.apiVersion }),
    ...(analysis && { cause: analysis.type }),
  };
  const worded = { ...finding, ...(owner && wordsFor(finalizersForbidden, facts)) };
  const { severity, message, explanation } = state === 'resolved' ? resolved(worded) : worded;
  return {
    ...finding,
    state,
    severity,
    message: (only && messageOf(only, state)) ?? message,
    facts,
    explanation: explanation && { ...explanation, ...advice(state, refusal, analysis) },
    evidence: [...new Set(evidence)],
    related: analyses.flatMap(({ objects }) => objects.map(relatedLocationOf)),
  };
}

function stateOf(
  allowed: boolean | undefined,
  { verbAssumed }: Refusal,
  analyses: readonly Analysis[],
): Finding['state'] {
  if (allowed === false || analyses.some(({ type }) => type === 'account-not-found')) return 'active';
  // That a GET is allowed says nothing if the request had another method.
  return allowed && !verbAssumed ? 'resolved' : 'unverified';
}

/** Undefined if the cause is just a missing rule, which the log's own message says already. */
function messageOf({ need, analysis, review }: PermissionStatus, state: Finding['state']): string | undefined {
  const who = need.account ? describeAccount(need.account) : 'The operator';
  if (state === 'resolved') {
    const way = 'If the controller is backing off, wait for its next try or restart it.';
    return `${who} was refused, but may now ${describeRequest(need.access)}. ${way}`;
  }
  const mayGet = typeof review === 'object' ? review.allowed : analysis?.type === 'not-applied';
  if (need.verbAssumed && mayGet) {
    const way = 'If the refusal goes on, the request was a write: see which verb it needs.';
    return `${who} was refused a request, and its roles let it ${describeRequest(need.access)}. ${way}`;
  }
  if (!analysis) return undefined;
  const { type, cause, access } = analysis;
  if (type === 'account-not-found') return cause;
  const refused = `${who} may not ${describeRequest(access)}`;
  if (type !== 'missing-rule') return `${refused}. ${cause}`;
  return access.verb === need.access.verb ? undefined : `${refused}, which it needs as well as ${need.access.verb}.`;
}

export function relatedLocationOf(source: SourceObject): RelatedLocation {
  const { uri, range } = source.object.origin.locate(['metadata', 'name'], 'value') ?? source.location;
  return { uri, range, message: describeObject(source) };
}

export function describeRequest(access: Access): string {
  return `${access.verb} ${describeResource(access)} ${describeScope(access.namespace)}`;
}

function advice(
  state: Finding['state'],
  refusal: Refusal,
  analysis: Analysis | undefined,
): { cause?: string; nextStep?: string } {
  if (state === 'resolved') return { nextStep: afterGrant(refusal) };
  // If no role was found, "a rule is missing" is only a guess, so the log class's own explanation stays.
  const isGuess = analysis?.type === 'missing-rule' && analysis.objects.length === 0 && state === 'unverified';
  return analysis && !isGuess ? { cause: analysis.cause, nextStep: analysis.nextStep } : {};
}

/** client-go's informers wait up to a minute between tries, and its work queues up to 1000 s. */
function afterGrant({ client, workload, account }: Refusal): string {
  const wait = `Wait for the next try, which can take ${client ? 'a minute' : '17 minutes'}, or restart the controller`;
  const { kind = '', name } = workload ?? {};
  if (!account || !name || !['Deployment', 'StatefulSet', 'DaemonSet'].includes(kind)) return `${wait}.`;
  return `${wait}: kubectl rollout restart ${kind.toLowerCase()}/${shellWord(name)} -n ${account.namespace}`;
}

function describeAssumedAccount({ need: { account, accountAssumed } }: PermissionStatus): string[] {
  if (!account || !accountAssumed) return [];
  return [`The log names no account, so it is taken to be the workspace's only one, ${describeAccount(account)}.`];
}

function describeSuspects({ need: { suspects = [] } }: PermissionStatus): string[] {
  if (suspects.length === 0) return [];
  const finalizers = anyOf(suspects.map(finalizersOf).map(describeResource));
  return [`If the refusal goes on with that rule in place, the owner is another kind: try update on ${finalizers}.`];
}

function describeOwners(outcomes: readonly PermissionStatus[]): string[] {
  if (outcomes.length === 0) return ['Neither the log, nor an event, nor a role shows which kind the owner is.'];
  const owners = outcomes.flatMap(({ owner }) => owner ?? []);
  return owners
    .slice(0, 1)
    .map(
      ({ from }) =>
        `${OWNER_SOURCES[from]}${from === 'log' || from === 'events' ? ':' : ''} ${anyOf(owners.map(describeResource))}.`,
    );
}

function describeReview({ need: { account, lacking, access: refused }, review }: PermissionStatus): string[] {
  const access = lacking?.[0] ?? refused;
  if (!review || !account) return [];
  if (typeof review === 'string') return [review];
  const answer = `By ${review.by}, ${describeAccount(account)} ${review.allowed ? 'may now' : 'may not'} ${describeRequest(access)}.`;
  return review.remark ? [answer, `The authorizer adds: ${review.remark}`] : [answer];
}

function describeOtherUser({ otherUser, account }: Refusal): string[] {
  if (otherUser === undefined) return [];
  const why = account ? "is not this pod's ServiceAccount" : 'is no ServiceAccount';
  return [`The user that the log names ${why}, so no permission is proposed.`];
}

function describeHidden(policy: ClusterPolicy | undefined): string[] {
  const hidden = policy?.hidden.filter((kind) => kind.startsWith('Cluster') || policy.namespaces.length === 0) ?? [];
  if (hidden.length === 0) return [];
  return [
    `You may not list ${allOf(hidden.map((kind) => `${kind}s`))}, so only those in the workspace were looked at.`,
  ];
}
