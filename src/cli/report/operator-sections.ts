import { objectKey } from '../../diagnostics/health/pods/pod';
import { plural } from '../../diagnostics/text/plural';
import type { KindReport, OperatorPod } from '../../jobs/operators/report';
import { describeKind, describeUnreadReplicas, GROUP_TITLES } from '../../jobs/operators/summaries';
import type { Finding } from '../../model/finding';
import { groupBy } from '../../model/group-by';
import type { Section } from './report';

/** Each workload's pods, then its failing resources. Operators come first, and each later group has a title. */
export function operatorSections(pods: readonly OperatorPod[], kinds: readonly KindReport[]): Section[] {
  const kindsOf = groupBy(kinds, ({ workload }) => [objectKey(workload)]);
  const sections = [...groupBy(pods, ({ group }) => [group])].flatMap(([group, members]) =>
    [...groupBy(members, ({ workload }) => [objectKey(workload)])]
      .flatMap(([workload, replicas]) => workloadSections(replicas, kindsOf.get(workload) ?? []))
      .map((section, index) =>
        index === 0 && group !== 'operator' ? { ...section, title: GROUP_TITLES[group] } : section,
      ),
  );
  // Two operators may serve one kind.
  const shown = new Set<string>();
  return sections.filter(({ heading }) => !shown.has(heading) && shown.add(heading));
}

function workloadSections(replicas: readonly OperatorPod[], kinds: readonly KindReport[]): Section[] {
  const unread = describeUnreadReplicas(replicas);
  const served = kinds.map((kind) => `${kind.kind} (${describeKind(kind)})`).join(', ');
  const notes = [...(served ? [`Serves ${served}`] : []), ...(unread ? [`${unread}; --all reads them`] : [])];
  return [
    ...replicas.map((pod, index) => podSection(pod, index === replicas.length - 1 ? notes : [])),
    ...kinds.flatMap(({ kind, workload, failing }) =>
      failing.map(({ namespace, name, state, findings }): Section => ({
        outcome: hasError(findings) ? 'failed' : 'skipped',
        heading: objectKey({ kind, namespace, name }),
        notes: [`${state}; served by ${objectKey(workload)}`],
        findings,
      })),
    ),
  ];
}

function podSection(pod: OperatorPod, notes: readonly string[]): Section {
  const { namespace, name, workload, status, ready, restarts, hasUnreadLog, findings } = pod;
  const state = [
    status,
    ready ? 'Ready' : 'not Ready',
    ...(restarts > 0 ? [plural(restarts, 'restart')] : []),
    ...(hasUnreadLog ? ['log not read'] : []),
  ];
  return {
    outcome: hasError(findings) ? 'failed' : ready && !hasUnreadLog ? 'passed' : 'skipped',
    heading: `${namespace}/${name}`,
    notes: [`${workload.kind} ${workload.name ?? name}: ${state.join(', ')}`, ...notes],
    findings,
  };
}

function hasError(findings: readonly Finding[]): boolean {
  return findings.some(({ severity }) => severity === 'error');
}
