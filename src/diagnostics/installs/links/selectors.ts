// `selector-matches-nothing`: a Service or a disruption budget is for pods that neither its install nor the cluster has.
import type { Problem, Proposal } from '../../../model/rule';
import type { Pods } from '../../../model/target/held-objects';
import type { Member } from '../members/member';
import { type Selection, selects } from '../members/selection';
import { MAX_CANDIDATES } from '../members/spellings';
import type { Surroundings } from '../members/surroundings';
import { closestTo, type Comparison, describeClosest, describeLabels } from './closest-pods';
import { changeTo } from './near-miss';
import { checkTargetPorts } from './ports';

/** The workload controllers put these on pods by themselves. */
const ADDED_LABEL =
  /^((rollouts-)?pod-template-hash|controller-revision-hash|statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index|(batch\.kubernetes\.io\/)?(job-name|controller-uid|job-completion-index)|deploymentconfig)$/;
const WORKLOAD_RESOURCES = ['pods', 'deployments', 'statefulsets', 'daemonsets', 'jobs'];

export function checkSelector(member: Member, around: Surroundings): Problem[] {
  const { selection, namespace } = member;
  if (!selection) return [];
  const written = without(selection, (key) => ADDED_LABEL.test(key));
  const podsOf = (members: readonly Member[]): Pods[] =>
    members.flatMap((other) => (other.pods && around.isBeside(other, member) ? other.pods : []));
  const matches = ({ labels }: Pods): boolean => selects(written, labels);
  const selected = around.nearest((scope) => podsOf(scope.candidatesFor(written)).filter(matches));
  if (!selected) return [];
  if (selected.length > 0) {
    // With nothing left of the selector, these are all the pods there are.
    return Object.keys(written.labels).length > 0 ? checkTargetPorts(member, selection, selected, around) : [];
  }

  const inCluster = around.namespaceInCluster(namespace);
  const running = inCluster === undefined ? undefined : around.held?.podsIn(inCluster);
  // The pods of a workload that the install changes are about to be replaced.
  const isReplaced = ({ owner }: Pods): boolean =>
    around.neighbours.some((scope) => podsOf(scope.workloadsNamed(owner)).length > 0);
  const matching = running?.filter(({ labels }) => selects(selection, labels)) ?? [];
  const lasting = matching.filter((pods) => !isReplaced(pods) || isLabelledAtRuntime(pods, selection, running ?? []));
  if (lasting.length > 0) return checkTargetPorts(member, selection, lasting, around);

  const isAbsent = running !== undefined && around.isSureOf(...Object.values(selection.labels));
  const closest = closestTo(written, [
    ...(around.scopes ?? []).flatMap((scope) => podsOf(scope.nearlyMatching(written))),
    ...around.neighbours.flatMap((scope) => podsOf(scope.workloads().slice(0, MAX_CANDIDATES))),
    ...(isAbsent ? running.slice(0, MAX_CANDIDATES).filter((pods) => !isReplaced(pods)) : []),
  ]);
  if (!closest?.meant && !isAbsent) return around.noteUnverified(`the pods of ${member.kind} ${member.name ?? ''}`);
  const elsewhere = around.neighbours
    .flatMap((scope) => scope.candidatesFor(written))
    .find(({ pods }) => pods && matches(pods));
  if (!closest?.meant && !elsewhere && mayGetPods(member, written, closest, around)) return [];

  const effect = member.kind === 'Service' ? 'the Service will have no endpoints' : 'the budget protects nothing';
  const fact = isAbsent
    ? `No pod in this install or in ${around.describePlace(namespace)} matches this selector, so ${effect}.`
    : `No pod in this install matches this selector. Unless the cluster has some, ${effect}.`;
  if (elsewhere?.pods && !closest?.meant) {
    const hint = `The pods of ${elsewhere.pods.owner} do, but they are in namespace ${elsewhere.namespace ?? around.defaultNamespace.name}.`;
    return [{ ...problemOf(selection, undefined, false), message: `${fact} ${hint}` }];
  }
  // Pods with quite another label are offered only if they are the one workload beside the selector.
  const [only, rival] = podsOf(around.install.own.workloads().slice(0, MAX_CANDIDATES));
  const problem = problemOf(selection, closest, !rival && only === closest?.pods);
  return [{ ...problem, message: closest ? `${fact} ${describeClosest(closest)}` : fact }];
}

/** For a selector that is known to match none of these pods. `hint` names those that come closest. */
export function unmatched(selection: Selection, pods: readonly Pods[]): Problem & { hint?: string } {
  const closest = closestTo(selection, pods.slice(0, MAX_CANDIDATES));
  const hint = closest && describeClosest(closest);
  return { ...problemOf(selection, closest, false), message: hint ?? '', hint };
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
  member: Member,
  selection: Selection,
  closest: Comparison | undefined,
  around: Surroundings,
): boolean {
  const lacksOnlyKeys = closest?.unmet.every((key) => !Object.hasOwn(closest.pods.labels, key)) ?? false;
  const mayMatch = (other: Member): boolean => {
    const labels = other.pods?.labels ?? {};
    const shown = without(selection, (key) => !Object.hasOwn(labels, key));
    return around.isBeside(other, member) && selects(shown, labels);
  };
  // An operator labels its pods with the resource's name or kind, or under a key of its own group.
  const text = describeLabels(Object.entries(selection.labels)).toLowerCase();
  const isFor = ({ name, kind, group }: Member): boolean =>
    !closest ||
    [name, kind.toLowerCase(), ...group.split('.').slice(0, -1)].some(
      (word) => word && word !== 'k8s' && text.includes(word),
    );
  return (
    WORKLOAD_RESOURCES.some((resource) => around.mayWrite(['create'], resource, member)) ||
    (lacksOnlyKeys && around.mayWrite(['update', 'patch'], 'pods', member)) ||
    around.neighbours.some((scope) => scope.operated().some(isFor) || scope.openWorkloads().some(mayMatch))
  );
}

function problemOf(selection: Selection, closest: Comparison | undefined, isLikely: boolean): Omit<Problem, 'message'> {
  const [key] = closest?.unmet.length === 1 ? closest.unmet : [];
  const path = key === undefined ? selection.path : [...selection.path, key];
  const own = closest?.meant ?? Object.entries(closest?.pods.labels ?? {}).find(([one]) => one === key);
  const isInValue = own !== undefined && own[0] === key;
  const [ownKey = '', value = ''] = own ?? [];
  const renaming: Proposal = {
    title: `Change to ${ownKey}`,
    changes: [{ op: 'rename', path, key: ownKey }],
    safe: false,
  };
  return {
    code: 'selector-matches-nothing',
    severity: 'warning',
    path,
    on: isInValue ? undefined : 'key',
    facts: { selector: describeLabels(Object.entries(selection.labels)), closest: closest?.pods.owner },
    fixes: own && (isLikely || closest?.meant) ? [isInValue ? changeTo(path, value) : renaming] : [],
  };
}
