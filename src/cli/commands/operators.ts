import type { PodGroup } from '../../diagnostics/health/operators/evidence';
import { allOf } from '../../diagnostics/text/lists';
import { plural } from '../../diagnostics/text/plural';
import { shellWord } from '../../diagnostics/text/shell';
import { type KindReport, type OperatorPod, resourceFindingsOf } from '../../jobs/operators/report';
import { troubleshootingOf } from '../../jobs/troubleshooting';
import { ExpectedError } from '../../model/errors';
import { CommandFiles } from '../io/command-files';
import { causeOf } from '../io/failures';
import { notice, withProgress } from '../io/terminal';
import { operatorSections } from '../report/operator-sections';
import type { Report } from '../report/report';
import type { ClusterFlags, GrantFlags } from './flags';
import { checkGrantFlags, writeGrants } from './grants';
import { withScopedIds } from './scoped-ids';
import { withTarget } from './with-target';

interface OperatorFlags extends ClusterFlags, GrantFlags {
  readonly selector?: readonly string[];
  readonly all?: boolean;
  readonly tail: number;
}

export async function operators(flags: OperatorFlags): Promise<Report> {
  checkGrantFlags(flags);
  const files = new CommandFiles(flags.workspace);

  return withTarget(flags, files, async (target, workspace) => {
    if (flags.render) workspace.allowRendering({});
    const { status } = target;
    const { operators: job, refusals } = troubleshootingOf(target, workspace);
    if (!job) throw new ExpectedError(status.problem && causeOf(status.problem));
    const search = {
      namespaces: flags.namespace === undefined ? [] : [flags.namespace],
      selectors: flags.selector ?? [],
      tailLines: flags.tail,
      all: flags.all,
    };
    const report = await withProgress('Reading logs', (advance) =>
      job.inspect(search, { onUpdate: ({ pods }) => advance(pods.filter((pod) => pod.scanned).length, pods.length) }),
    );
    const { kinds, omissions, cannotListPods } = report;
    const pods = report.pods.map((pod) => ({
      ...pod,
      findings: withScopedIds(`${pod.namespace}/${pod.name}`, pod.findings),
    }));
    for (const omission of omissions) notice(omission);

    const findings = pods.flatMap((pod) => pod.findings);
    const { problem } = target.status;
    const failures = problem
      ? [causeOf(problem)]
      : cannotListPods
        ? ['No pods could be listed, so no operator was checked.']
        : [];
    const fixed = flags.fix ? await writeGrants(refusals, files, findings, flags, failures) : undefined;
    const inGroup = (group: PodGroup): OperatorPod[] => pods.filter((pod) => pod.group === group);
    const counted = (group: PodGroup, noun: string): string[] =>
      group === 'operator' || inGroup(group).length > 0 ? [plural(inGroup(group).length, noun)] : [];
    const counts = [
      ...counted('operator', 'operator pod'),
      ...counted('client', 'API client'),
      ...counted('other', 'other pod'),
    ];
    const place = flags.namespace === undefined ? '-A' : `-n ${shellWord(flags.namespace)}`;
    const hasNone = inGroup('operator').length === 0 && failures.length === 0;
    return {
      findings: [...findings, ...resourceFindingsOf(kinds)],
      failures,
      sections: operatorSections(pods, kinds),
      scope: `${allOf(counts)} on ${status.context ?? ''}`,
      hint: hasNone
        ? `For workloads, and custom resources whose operator runs elsewhere: kube-triage why ${place}`
        : undefined,
      details: {
        operators: inGroup('operator').map(podAsJson),
        clients: inGroup('client').map(podAsJson),
        others: flags.all && inGroup('other').map(podAsJson),
        kinds: kinds.map(kindAsJson),
        omissions,
        fixed,
      },
    };
  });
}

function podAsJson(pod: OperatorPod): object {
  const { namespace, name, workload, serviceAccount, status, ready, restarts, evidence } = pod;
  const { hasUnreadLog, unreadReplicas } = pod;
  const gaps = { ...(hasUnreadLog && { hasUnreadLog }), unreadReplicas };
  return { namespace, name, workload, serviceAccount, status, ready, restarts, evidence, ...gaps };
}

function kindAsJson({ failing, ...kind }: KindReport): object {
  return { ...kind, failing: failing.map(({ namespace, name, state }) => ({ namespace, name, state })) };
}
