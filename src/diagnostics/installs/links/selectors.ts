// `selector-matches-nothing`: a Service or a disruption budget is for pods that neither its install nor the cluster has.
import type { Problem, Proposal } from '../../../model/rule';
import type { Labels, Pods } from '../../../model/target/held-objects';
import type { Member } from '../members/member';
import { type Selection, selects } from '../members/selection';
import { changeTo, isNearMiss, MAX_CANDIDATES } from './near-miss';
import type { Surroundings } from '../members/surroundings';
import { checkTargetPorts } from './ports';

/** The workload controllers put these on pods by themselves. */
const ADDED_LABEL =
  /^((rollouts-)?pod-template-hash|controller-revision-hash|statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index|(batch\.kubernetes\.io\/)?(job-name|controller-uid|job-completion-index)|deployment(config)?)$/;
const WORKLOAD_RESOURCES = ['pods', 'deployments', 'statefulsets', 'daemonsets', 'jobs'];

/** How far some pods are from a selector. */
interface Comparison {
  readonly pods: Pods;
  /** The selector's keys that they lack, or have another value for. */
  readonly unmet: readonly string[];
  /** The one label of theirs that the selector misspells. */
  readonly meant?: readonly [key: string, value: string];
}

export function checkSelector(member: Member, around: Surroundings): Problem[] {
  const { selection, namespace } = member;
  if (!selection) return [];
  const written = without(selection, (key) => ADDED_LABEL.test(key));
  const podsOf = (members: readonly Member[]): Pods[] =>
    members.flatMap((other) => (other.pods && around.mayBeIn(other, namespace) ? other.pods : []));
  const selected = around.nearest((scope) =>
    podsOf(scope.candidatesFor(written)).filter(({ labels }) => selects(written, labels)),
  );
  if (!selected) return [];
  if (selected.length > 0) {
    // With nothing left of the selector, these are all the pods there are.
    return Object.keys(written.labels).length > 0 ? checkTargetPorts(member, selection, selected, around) : [];
  }

  const scopes = around.scopes ?? [];
  const inInstall = scopes.flatMap((scope) => podsOf(scope.workloads().slice(0, MAX_CANDIDATES)));
  const inCluster = around.namespaceInCluster(namespace);
  const running = inCluster === undefined ? undefined : around.held?.podsIn(inCluster);
  // The pods of a workload that the install changes are about to be replaced.
  const isReplaced = ({ owner }: Pods): boolean =>
    around.neighbours.some((scope) =>
      scope.named(...(owner.split(' ') as [string, string])).some((one) => around.reaches(one, namespace)),
    );
  const matching = running?.filter(({ labels }) => selects(selection, labels)) ?? [];
  const lasting = matching.filter((pods) => !isReplaced(pods) || isLabelledAtRuntime(pods, selection, running ?? []));
  if (lasting.length > 0) return checkTargetPorts(member, selection, lasting, around);

  const isAbsent = running !== undefined && around.isSureOf(...Object.values(selection.labels));
  const others = isAbsent ? running.filter((pods) => !isReplaced(pods)).slice(0, MAX_CANDIDATES) : [];
  const closest = closestTo(written, [...inInstall, ...others]);
  if (!closest?.meant && (!isAbsent || mayGetPods(written, closest, namespace, around))) return [];
  return [problemOf(member, selection, closest, isAbsent ? around.describePlace(namespace) : undefined)];
}

/** For a selector that is known to match none of these pods. `hint` names those that come closest. */
export function unmatched(member: Member, selection: Selection, pods: readonly Pods[]): Problem & { hint?: string } {
  const closest = closestTo(selection, pods.slice(0, MAX_CANDIDATES));
  return { ...problemOf(member, selection, closest, undefined), hint: closest && describeClosest(closest) };
}

function without(selection: Selection, isLeftOut: (key: string) => boolean): Selection {
  const labels = Object.fromEntries(Object.entries(selection.labels).filter(([key]) => !isLeftOut(key)));
  return { ...selection, labels, expressions: selection.expressions.filter(({ key }) => !isLeftOut(key)) };
}

/** The running pods match and their own template does not, as where a database labels its leader. */
function isLabelledAtRuntime({ owner }: Pods, selection: Selection, running: readonly Pods[]): boolean {
  return running.some((pods) => pods.owner === owner && !selects(selection, pods.labels));
}

/** An operator may make the pods, a program may label its own, and an overlay or a template may add labels. */
function mayGetPods(
  selection: Selection,
  closest: Comparison | undefined,
  namespace: string | undefined,
  around: Surroundings,
): boolean {
  const lacksOnlyKeys = closest?.unmet.every((key) => !Object.hasOwn(closest.pods.labels, key)) ?? false;
  const mayMatch = ({ labels }: Pods): boolean =>
    selects(
      without(selection, (key) => !Object.hasOwn(labels, key)),
      labels,
    );
  return around.neighbours.some(
    (scope) =>
      scope.hasOperated ||
      WORKLOAD_RESOURCES.some((resource) => scope.may('create', resource)) ||
      (lacksOnlyKeys && ['update', 'patch'].some((verb) => scope.may(verb, 'pods'))) ||
      scope.openWorkloads().some((other) => other.pods && around.mayBeIn(other, namespace) && mayMatch(other.pods)),
  );
}

function closestTo(selection: Selection, candidates: readonly Pods[]): Comparison | undefined {
  const wanted = Object.entries(selection.labels);
  const distanceOf = ({ pods, unmet, meant }: Comparison): number =>
    meant ? 0 : unmet.reduce((sum, key) => sum + (Object.hasOwn(pods.labels, key) ? 1 : 1.5), 0);
  let closest: Comparison | undefined;
  for (const pods of candidates) {
    const unmet = wanted.filter(([key, value]) => pods.labels[key] !== value);
    const [only] = unmet.length === 1 ? unmet : [];
    const comparison = { pods, unmet: unmet.map(([key]) => key), meant: only && meantBy(only, pods.labels) };
    if (!closest || distanceOf(comparison) < distanceOf(closest)) closest = comparison;
  }
  return closest;
}

function meantBy([key, value = '']: readonly [string, string | undefined], labels: Labels): Comparison['meant'] {
  const own = Object.hasOwn(labels, key) ? labels[key] : undefined;
  if (own !== undefined) return isNearMiss(value, own) ? [key, own] : undefined;
  const other = Object.keys(labels).find((one) => labels[one] === value && isNearMiss(key, one));
  return other === undefined ? undefined : [other, value];
}

/** `place` is absent where the cluster could not say. */
function problemOf(
  { kind }: Member,
  selection: Selection,
  closest: Comparison | undefined,
  place: string | undefined,
): Problem {
  const effect = kind === 'Service' ? 'the Service will have no endpoints' : 'the budget protects nothing';
  const fact = place
    ? `No pod in this install or in ${place} matches this selector, so ${effect}.`
    : `No pod in this install matches this selector. Unless the cluster has some, ${effect}.`;
  const [key] = closest?.unmet.length === 1 ? closest.unmet : [];
  const path = key === undefined ? selection.path : [...selection.path, key];
  const [ownKey = key, ownValue] = closest?.meant ?? [];
  const value =
    ownValue ??
    (key !== undefined && closest && Object.hasOwn(closest.pods.labels, key) ? closest.pods.labels[key] : undefined);
  const fixes: Proposal[] =
    ownKey !== undefined && ownKey !== key
      ? [{ title: `Change to ${ownKey}`, changes: [{ op: 'rename', path, key: ownKey }], safe: false }]
      : value === undefined
        ? []
        : [changeTo(path, value)];
  return {
    code: 'selector-matches-nothing',
    severity: 'warning',
    message: closest ? `${fact} ${describeClosest(closest)}` : fact,
    path,
    on: ownKey === key && value !== undefined ? undefined : 'key',
    facts: { selector: describeLabels(Object.entries(selection.labels)), closest: closest?.pods.owner },
    fixes,
  };
}

function describeClosest({ pods: { owner, labels }, unmet, meant }: Comparison): string {
  const differing = meant ? [meant] : Object.entries(labels).filter(([key]) => unmet.includes(key));
  const shown =
    differing.length > 0
      ? differing
      : Object.entries(labels)
          .filter(([key]) => !ADDED_LABEL.test(key))
          .slice(0, 4);
  const lacking = meant ? [] : unmet.filter((key) => !Object.hasOwn(labels, key));
  const parts = [describeLabels(shown), lacking.length > 0 && `no ${lacking.join(' or ')}`].filter(Boolean);
  return `Closest are the pods of ${owner}, with ${parts.join(' and ') || 'no labels'}.`;
}

function describeLabels(labels: readonly (readonly [string, string | undefined])[]): string {
  return labels.map(([key, value = '']) => `${key}=${value}`).join(', ');
}
