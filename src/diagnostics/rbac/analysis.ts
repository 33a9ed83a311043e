import type { RelatedPlace } from '../../model/finding';
import { Lines } from '../../yaml/text';
import { nodeAt } from '../../yaml/tree';
import { allOf, anyOf } from '../text/lists';
import { additions, distinct, hasEdits, newRules, type Sources } from './additions';
import { boundRoles, type Candidate, candidatesFor, possibleRoles } from './candidates';
import { type Cause, describeCause } from './causes';
import { type LiveFacts, misbindingOf, workloadOf } from './misbinding';
import { controls } from './owners';
import { type Account, allows, grantsOf, reaches } from './policy';
import { type Need, permissionsFor } from './refusal';
import type { Remedy } from './remedy';
import { install, listKeyOf, type SourceObject, type SourcePolicy, type SourceRole } from './source';
import { describeObject, describePermissions } from './wording';

export interface Surroundings extends Sources {
  readonly live?: LiveFacts;
}

export interface Analysis {
  readonly type: Cause['type'] | 'missing-rule' | 'not-applied';
  readonly cause: string;
  readonly nextStep: string;
  /** The objects in the source that it is about. */
  readonly objects: readonly SourceObject[];
  /** Alternatives, of which the user picks one. */
  readonly remedies: readonly Remedy[];
  /** There is nothing to choose between. */
  readonly decided: boolean;
  /** The one remedy is the finalizers rule, for a role that already controls the owner. */
  readonly safe: boolean;
}

type Conclusion = Pick<Analysis, 'type' | 'cause' | 'nextStep' | 'objects'>;

/** Why the permission is lacking, and the edits that would supply it. */
export function analyse(need: Need, around: Surroundings): Analysis {
  const { account, access, owner } = need;
  const { source, live } = around;
  const bound = boundRoles(source, need, live?.policy);
  const liveRoles = account && live ? grantsOf(live.policy, account).map(({ role }) => role) : [];
  const candidates = candidatesFor(need, bound, bound.length > 0 ? [] : possibleRoles(source, need), liveRoles);
  const permits = ({ role }: Candidate): boolean => allows(role.certainRules, access);
  const conclude = (found: Conclusion, remedies: readonly Remedy[], decided = true): Analysis => {
    const [only] = remedies;
    const isDecided = decided && remedies.length === 1 && owner?.certain !== false;
    const safe = isDecided && owner !== undefined && only?.type === 'rules' && controls(only.roles[0].rules, owner);
    return { ...found, remedies, decided: isDecided, safe };
  };

  let granting = bound.filter((candidate) => reaches(candidate.binding, access.namespace) && permits(candidate));
  if (account && granting.length === 0) {
    const moved = movedOffDefault(need, account, source);
    if (moved) return conclude(notApplied([moved]), []);
    const found = misbindingOf(need, account, source, live);
    if (found?.corrected && found.object) return conclude(notApplied([found.object]), []);
    // A cause that only the cluster shows yields to a likely role in the source that has it right.
    const isSuperseded = bound.length === 0 && candidates.some(permits) && !found?.object;
    if (found && !isSuperseded) {
      const { cause, object, correction } = found;
      const inScope = cause.type === 'wrong-scope' ? candidates : [];
      const remedies = correction ? [correction] : additions(need, inScope, around);
      return conclude(
        { type: cause.type, ...describeCause(cause, account, access), objects: object ? [object] : [] },
        remedies,
      );
    }
  }

  if (granting.length === 0) granting = candidates.filter(permits);
  if (granting.length > 0) {
    // A copy of the role, or its markers, may still lack the rule. So may another way to install the operator.
    const drifted = distinct(granting.map((candidate) => newRules(candidate, [access], around)));
    const known = new Set(granting.flatMap(({ bundle, role }) => (account ? bundle.roles : [role])).map(listKeyOf));
    const others = candidates.filter(({ role }) => !known.has(listKeyOf(role)));
    const remedies = distinct([...drifted, ...others.map((other) => newRules(other, permissionsFor(need), around))]);
    return conclude(notApplied(granting.map(({ role }) => role)), remedies.filter(hasEdits), remedies.length === 1);
  }

  const remedies = additions(need, candidates, around);
  const roles = candidates.map(({ role }) => role);
  return conclude(missingRule(need, roles, liveRoles.length + bound.length === 0), remedies);
}

/** The workload of a pod that runs as `default`, if the source already gives it an account of its own. */
function movedOffDefault(need: Need, account: Account, source: SourcePolicy): SourceObject | undefined {
  if (account.name !== 'default') return undefined;
  const workloads = source.flatMap((bundle) => workloadOf(need, account, install(bundle, '', account)) ?? []);
  return workloads.every((workload) => workload.account !== 'default') ? workloads[0] : undefined;
}

function notApplied(objects: readonly SourceObject[]): Conclusion {
  const files = allOf(objects.map(({ place }) => place.file));
  const cause = `The fix is already in your source, in ${files}, and was not applied yet.`;
  return { type: 'not-applied', cause, nextStep: `Apply ${files} to the cluster.`, objects };
}

function missingRule(need: Need, objects: readonly SourceRole[], unbound: boolean): Conclusion {
  const permissions = describePermissions(permissionsFor(need));
  if (unbound && need.account?.name === 'default') {
    const cause = 'The pod runs as default, the account that every pod in its namespace shares unless it names one.';
    const nextStep = `Set serviceAccountName in the pod's template, and grant ${permissions} to that account.`;
    return { type: 'default-account', cause, nextStep, objects };
  }
  const names = anyOf(objects.map(({ kind, name }) => `${kind} ${name}`));
  const cause = `A rule for ${permissions} is missing${names && ` from ${names}`}.`;
  const obstacle = names
    ? 'That role is aggregated or computed, so no rule can be added to it'
    : "No role of the operator's for that scope is in the workspace";
  const nextStep = objects.some(({ list }) => list)
    ? 'If the operator should have it, add the rule and apply the role.'
    : `${obstacle}. If the operator should have it, grant it in a role of its own.`;
  return { type: 'missing-rule', cause, nextStep, objects };
}

export function relatedPlaceOf(object: SourceObject): RelatedPlace {
  const { place, root } = object;
  const { start, end } = (nodeAt(root, 'metadata', 'name') ?? root).span;
  const range = new Lines(place.text).rangeOf({ start: place.offset + start, end: place.offset + end });
  return { uri: place.uri, range, message: describeObject(object) };
}
