import { allOf, anyOf } from '../../text/lists';
import { controls } from '../controlled-resources';
import type { SourceObject, SourceRole } from '../install-policy';
import { type Access, type Account, allows, grantsOf, reaches } from '../policy';
import { asInstalled, type SourcePolicy } from '../source-policy';
import { describePermissions } from '../wording';
import { additions, distinct, hasEdits, newRules, type RoleSources } from './additions';
import { boundRoles, type Candidate, candidatesFor, possibleRoles } from './candidates';
import { type Cause, describeCause } from './causes';
import { type LivePolicy, misbindingOf, workloadOf } from './misbinding';
import { prevailing } from './prevailing';
import { type NeededPermission, permissionsFor } from './refusal';
import type { Remedy } from './remedy';

export interface KnownRoles extends RoleSources {
  readonly live?: LivePolicy;
}

export interface Analysis {
  readonly type: Cause['type'] | 'missing-rule' | 'not-applied';
  readonly cause: string;
  readonly nextStep: string;
  /** The objects in the source that it is about. */
  readonly objects: readonly SourceObject[];
  /** Alternatives, of which the user picks one. */
  readonly remedies: readonly Remedy[];
  /** There is just one remedy, and it rests on no guess. */
  readonly decided: boolean;
  /** The one remedy is the finalizers rule, for a role that already controls the owner. */
  readonly safe: boolean;
}

type Conclusion = Pick<Analysis, 'type' | 'cause' | 'nextStep' | 'objects'>;

/** Why the permission is lacking, and the edits that would supply it. */
export function analyse(need: NeededPermission, around: KnownRoles): Analysis {
  const { account, access, owner } = need;
  const { live } = around;
  const source = prevailing(around.source, need, live?.policy);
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
    // If a likely role in the source already allows it, that explains more than a cause that only the cluster shows.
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
    const known = new Set(
      granting.flatMap(({ install, role }) => (account ? install.roles : [role])).map(({ listKey }) => listKey),
    );
    const others = candidates.filter(({ role }) => !known.has(role.listKey));
    const remedies = distinct([...drifted, ...others.map((other) => newRules(other, permissionsFor(need), around))]);
    const roles = granting.map(({ role }) => role);
    const files = roles.map((role) => fileAllowing(role, access));
    return conclude(notApplied(roles, files), remedies.filter(hasEdits), remedies.length === 1);
  }

  const remedies = additions(need, candidates, around);
  const roles = candidates.map(({ role }) => role);
  return conclude(missingRule(need, roles, liveRoles.length + bound.length === 0), remedies);
}

/** The workload of a pod that runs as `default`, if the source already gives it an account of its own. */
function movedOffDefault(need: NeededPermission, account: Account, source: SourcePolicy): SourceObject | undefined {
  if (account.name !== 'default') return undefined;
  const workloads = source.flatMap((install) => workloadOf(need, account, asInstalled(install, '', account)) ?? []);
  return workloads.every((workload) => workload.account !== 'default') ? workloads[0] : undefined;
}

/** A rule may be written in a values file or a patch, apart from its role. */
function fileAllowing({ object, certainRules, location, takesRules }: SourceRole, access: Access): string {
  const index = certainRules.findIndex((rule) => allows([rule], access));
  return ((takesRules ? object.origin.locate(['rules', index, 'resources', 0]) : undefined) ?? location).file;
}

function notApplied(
  objects: readonly SourceObject[],
  names = objects.map(({ location }) => location.file),
): Conclusion {
  const files = allOf(names);
  const cause = `The fix is already in your source, in ${files}, and was not applied yet.`;
  return { type: 'not-applied', cause, nextStep: `Apply ${files} to the cluster.`, objects };
}

function missingRule(need: NeededPermission, objects: readonly SourceRole[], unbound: boolean): Conclusion {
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
  const nextStep = objects.some(({ takesRules }) => takesRules)
    ? 'If the operator should have it, add the rule and apply the role.'
    : `${obstacle}. If the operator should have it, grant it in a role of its own.`;
  return { type: 'missing-rule', cause, nextStep, objects };
}
