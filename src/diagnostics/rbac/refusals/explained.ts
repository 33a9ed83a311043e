import type { Finding, RelatedLocation } from '../../../model/finding';
import { finalizersForbidden } from '../../logs/classes/finalizers';
import { wordsFor } from '../../logs/describe';
import { allOf, anyOf } from '../../text/lists';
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
}

const OWNER_SOURCES: Record<Owner['from'], string> = {
  log: 'The log names the owner',
  events: 'Warning events with the same message name the owner',
  status: 'Going by the statuses that the account may update, the owner is',
};

/** The finding with what the cluster and the workspace add to it. Its fixes are attached later. */
export function explained<T extends Finding>(finding: T, refusal: Refusal, outcomes: readonly PermissionStatus[]): T {
  const answers = new Set(outcomes.map(({ review }) => (typeof review === 'object' ? review.allowed : undefined)));
  const [allowed] = answers.size === 1 ? answers : [];
  const state = allowed === undefined ? 'unverified' : allowed ? 'resolved' : 'active';
  const analyses = outcomes.flatMap(({ analysis }) => analysis ?? []);
  const [only] = outcomes.length === 1 ? outcomes : [];
  const { analysis, owner } = only ?? {};

  const evidence = [
    ...describeOwners(outcomes),
    ...outcomes.flatMap(describeReview),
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
  const { message, explanation } = { ...finding, ...(owner && wordsFor(finalizersForbidden, facts)) };
  return {
    ...finding,
    state,
    severity: state === 'resolved' ? 'info' : finding.severity,
    message: (only && messageOf(only, state)) ?? message,
    facts,
    explanation: explanation && { ...explanation, ...advice(state, analysis) },
    evidence: [...new Set(evidence)],
    related: analyses.flatMap(({ objects }) => objects.map(relatedLocationOf)),
  };
}

/** Undefined if the cause is just a missing rule, which the log's own message says already. */
function messageOf({ need, analysis }: PermissionStatus, state: Finding['state']): string | undefined {
  const who = need.account ? describeAccount(need.account) : 'The operator';
  const request = describeRequest(need.access);
  if (state === 'resolved') return `${who} was refused, but may now ${request}.`;
  return analysis && analysis.type !== 'missing-rule' ? `${who} may not ${request}. ${analysis.cause}` : undefined;
}

function relatedLocationOf(source: SourceObject): RelatedLocation {
  const { uri, range } = source.object.origin.locate(['metadata', 'name'], 'value') ?? source.location;
  return { uri, range, message: describeObject(source) };
}

function describeRequest(access: Access): string {
  return `${access.verb} ${describeResource(access)} ${describeScope(access.namespace)}`;
}

function advice(state: Finding['state'], analysis: Analysis | undefined): { cause?: string; nextStep?: string } {
  if (state === 'resolved') return { nextStep: 'Nothing more is needed. These lines are from before it was allowed.' };
  // If no role was found, "a rule is missing" is only a guess, so the log class's own explanation stays.
  const isGuess = analysis?.type === 'missing-rule' && analysis.objects.length === 0 && state === 'unverified';
  return analysis && !isGuess ? { cause: analysis.cause, nextStep: analysis.nextStep } : {};
}

function describeOwners(outcomes: readonly PermissionStatus[]): string[] {
  if (outcomes.length === 0) return ['Neither the log, nor an event, nor a role shows which kind the owner is.'];
  const owners = outcomes.flatMap(({ owner }) => owner ?? []);
  return owners
    .slice(0, 1)
    .map(({ from }) => `${OWNER_SOURCES[from]}${from === 'status' ? '' : ':'} ${anyOf(owners.map(describeResource))}.`);
}

function describeReview({ need: { account, access }, review }: PermissionStatus): string[] {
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
