import { allOf, anyOf } from '../../text/lists';
import { controls } from '../controlled-resources';
import type { SourceObject, SourceRole } from '../install-policy';
import { type Access, type Account, allows, grantsOf, type Permission, reaches } from '../policy';
import { asInstalled, type SourcePolicy } from '../source-policy';
import { describeObject, describePermissions, describeScope } from '../wording';
import { additions, distinct, hasEdits, newRules, type RoleSources } from './additions';
import { boundRoles, type Candidate, candidatesFor, possibleRoles } from './candidates';
import { type Cause, describeCause } from './causes';
import { liveCauseOf, type LivePolicy, misbindingOf, workloadOf } from './misbinding';
import { prevailing } from './prevailing';
import { isCoveredByName, type NeededPermission, permissionsFor, requestsOf } from './refusal';
import type { NewRules, Remedy } from './remedy';

export interface KnownRoles extends RoleSources {
  readonly live?: LivePolicy;
}

export interface Analysis {
  readonly type: Cause['type'] | 'missing-rule' | 'not-applied' | 'account-not-found';
  readonly cause: string;
  readonly nextStep: string;
  /** The objects in the source that it is about. */
  readonly objects: readonly SourceObject[];
  /** The first of the needed requests that is still to be granted. */
  readonly access: Access;
  /** Alternatives, of which the user picks one. */
  readonly remedies: readonly Remedy[];
  /** The same grant at the other scope. It is offered, and never written by `--fix`. */
  readonly otherScope: readonly Remedy[];
  /** There is just one remedy, and it rests on no guess. */
  readonly decided: boolean;
  /** The one remedy is the finalizers rule, for a role that already controls the owner. */
  readonly safe: boolean;
}

type Conclusion = Pick<Analysis, 'type' | 'cause' | 'nextStep' | 'objects'>;

/** Why the permission is lacking, and the edits that would supply it. */
export function analyse(refused: NeededPermission, around: KnownRoles): Analysis {
  const { account, owner } = refused;
  const { live } = around;
  const source = prevailing(around.source, refused, live?.policy);
  const bound = boundRoles(source, refused, live?.policy);
  const liveRoles = account && live ? grantsOf(live.policy, account).map(({ role }) => role) : [];
  const possible = bound.length > 0 ? [] : possibleRoles(source, refused);
  const { candidates, wider } = candidatesFor(refused, bound, possible, liveRoles);
  const inScope = bound.filter(({ binding }) => reaches(binding, refused.access.namespace));
  const held = [...inScope, ...candidates, ...wider].map(({ role }) => role);
  const need = narrowed(refused, held);
  const { access } = need;
  const permissions = permissionsFor(
    need,
    [...held, ...liveRoles].flatMap(({ rules }) => rules),
  );
  const permits = ({ role }: Candidate): boolean => allows(role.certainRules, access);
  const conclude = (found: Conclusion, remedies: readonly Remedy[], decided = true): Analysis => {
    const [only] = remedies;
    const isDecided = decided && remedies.length === 1 && owner?.certain !== false;
    const safe =
      isDecided &&
      owner !== undefined &&
      only?.type === 'rules' &&
      !only.alsoIn?.length &&
      controls(only.roles[0].rules, owner);
    return { ...found, access, remedies, otherScope: [], decided: isDecided, safe };
  };

  let granting = inScope.filter(permits);
  if (account && granting.every(({ binding }) => binding.assumed)) {
    const moved = movedOffDefault(need, account, source);
    if (moved) return conclude(notApplied([moved]), []);
    const found = misbindingOf(need, account, source, live);
    if (found?.corrected && found.object) return conclude(notApplied([found.object]), []);
    // If a likely role in the source already allows it, that explains more than a cause that only the cluster shows.
    const isSuperseded = bound.length === 0 && candidates.some(permits) && !found?.object;
    if (found && !isSuperseded) {
      const { cause, object, correction } = found;
      const roles = cause.type === 'wrong-scope' ? candidates.filter(({ binding }) => !binding.assumed) : [];
      const remedies = correction ? [correction] : additions(need, permissions, roles, around);
      return conclude(
        { type: cause.type, ...describeCause(cause, account, access), objects: object ? [object] : [] },
        remedies,
      );
    }
  }

  if (granting.length === 0) granting = [...candidates, ...wider].filter(permits);
  if (granting.length > 0) {
    const isClusterWide = wider.length > 0 && granting.some(({ binding }) => binding.kind === 'ClusterRoleBinding');
    const remedies = catchingUp(need, permissions, granting, isClusterWide ? [] : candidates, around);
    const conclusion = unappliedGrant(need, granting, account && live && liveCauseOf(need, account, live));
    return conclude(conclusion, remedies.filter(hasEdits), remedies.length === 1);
  }

  const remedies = additions(need, permissions, candidates, around);
  const roles = candidates.map(({ role }) => role);
  const analysis = conclude(
    missingRule(need, permissions, roles, remedies, liveRoles.length + bound.length === 0),
    remedies,
  );
  if (owner || access.namespace === undefined) return analysis;
  const isClusterWide = remedies.some((remedy) => remedy.type === 'rules' && remedy.clusterWide);
  const otherScope = wider.length > 0 || isClusterWide ? additions(need, permissions, wider, around) : [];
  return { ...analysis, otherScope: otherScope.filter((remedy) => remedy.type === 'rules' || isClusterWide) };
}

/** Leaves out the requests that the source grants already, unless that is all of them. */
function narrowed(need: NeededPermission, roles: readonly SourceRole[]): NeededPermission {
  const rules = roles.flatMap(({ certainRules }) => certainRules);
  const requests = need.lacking ?? requestsOf(need).filter((request) => !isCoveredByName(need, request, rules));
  const open = requests.filter((request) => !allows(rules, request));
  const lacking = open.length > 0 ? open : requests;
  return { ...need, access: lacking[0] ?? need.access, lacking };
}

/** A copy of a granting role, or its markers, may still lack the rule. So may another way to install the operator. */
function catchingUp(
  need: NeededPermission,
  permissions: readonly Permission[],
  granting: readonly Candidate[],
  candidates: readonly Candidate[],
  around: RoleSources,
): NewRules[] {
  const drifted = granting.map((candidate) => {
    const { certainRules } = candidate.role;
    const granted = permissionsFor(need, certainRules).filter((one) => allows(certainRules, one));
    return newRules(candidate, granted, around);
  });
  const known = new Set(
    granting.flatMap(({ install, role }) => (need.account ? install.roles : [role])).map(({ listKey }) => listKey),
  );
  const others = candidates.filter(({ role }) => !known.has(role.listKey));
  return distinct([...drifted, ...others.map((other) => newRules(other, permissions, around))]);
}

/** The source grants it. Where the cluster's binding is at fault, that is the file to apply, not the role's. */
function unappliedGrant(
  { access }: NeededPermission,
  granting: readonly Candidate[],
  live: Cause | undefined,
): Conclusion {
  const bindings = granting.flatMap(({ install, binding }) => install.bindings.filter((one) => one === binding));
  if (live && live.type !== 'wrong-scope' && bindings.length > 0) return notApplied(bindings);
  const roles = granting.map(({ role }) => role);
  const conclusion = notApplied(
    roles,
    roles.map((role) => fileAllowing(role, access)),
  );
  if (!granting.every(({ binding }) => binding.assumed)) return conclusion;
  const names = allOf(roles.map(describeObject));
  const cause = `${names} allows it, but a template computes the namespace that it is bound in.`;
  const nextStep = `If your values put it ${describeScope(access.namespace)}, apply it. If not, grant it there too.`;
  return { ...conclusion, cause, nextStep };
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

function missingRule(
  need: NeededPermission,
  lacking: readonly Permission[],
  objects: readonly SourceRole[],
  remedies: readonly Remedy[],
  unbound: boolean,
): Conclusion {
  const permissions = describePermissions(lacking);
  if (unbound && need.account?.name === 'default') {
    const cause = 'The pod runs as default, the account that every pod in its namespace shares unless it names one.';
    const nextStep = `Set serviceAccountName in the pod's template, and grant ${permissions} to that account.`;
    return { type: 'default-account', cause, nextStep, objects };
  }
  const names = anyOf(objects.map(({ kind, name }) => describeObject({ kind, name })));
  const cause = `A rule for ${permissions} is missing${names && ` from ${names}`}.`;
  const obstacle = names
    ? 'That role is aggregated, computed or shares its rules through a YAML anchor, so no rule can be added to it'
    : "No role of the operator's for that scope is in the workspace";
  const nextStep = remedies.some(({ type }) => type === 'rules')
    ? 'If the operator should have it, add the rule and apply the role.'
    : `${obstacle}. If the operator should have it, grant it in a role of its own.`;
  return { type: 'missing-rule', cause, nextStep, objects };
}
