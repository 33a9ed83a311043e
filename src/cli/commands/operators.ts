import { plural } from '../../diagnostics/text/plural';
import type { OperatorPod } from '../../jobs/operators/report';
import { ExpectedError } from '../../model/errors';
import { CommandFiles } from '../io/command-files';
import { causeOf } from '../io/failures';
import { notice, withProgress } from '../io/terminal';
import type { Report, Section } from '../report/report';
import type { ClusterFlags, GrantFlags } from './flags';
import { checkGrantFlags, writeGrants } from './grants';
import { withScopedIds } from './scoped-ids';
import { withTriage } from './with-triage';

interface OperatorFlags extends ClusterFlags, GrantFlags {
  readonly selector?: readonly string[];
  readonly tail: number;
}

export async function operators(flags: OperatorFlags): Promise<Report> {
  checkGrantFlags(flags);
  const files = new CommandFiles(flags.workspace);

  return withTriage(flags, files, async (triage, workspace) => {
    if (flags.render) workspace.allowRendering({});
    const { operators: job, status } = triage;
    if (!job) throw new ExpectedError(status.problem && causeOf(status.problem));
    const search = {
      namespaces: flags.namespace === undefined ? [] : [flags.namespace],
      selectors: flags.selector ?? [],
      tailLines: flags.tail,
    };
    const report = await withProgress('Reading logs', (advance) =>
      job.inspect(search, { onUpdate: ({ pods }) => advance(pods.filter((pod) => pod.scanned).length, pods.length) }),
    );
    const { omissions, cannotListPods } = report;
    const pods = report.pods.map((pod) => ({
      ...pod,
      findings: withScopedIds(`${pod.namespace}/${pod.name}`, pod.findings),
    }));
    for (const omission of omissions) notice(omission);

    const findings = pods.flatMap((pod) => pod.findings);
    const { problem } = triage.status;
    const failures = problem
      ? [causeOf(problem)]
      : cannotListPods
        ? ['No pods could be listed, so no operator was checked.']
        : [];
    const fixed = flags.fix ? await writeGrants(triage, files, findings, flags, failures) : undefined;
    const listed = pods.map(({ namespace, name, workload, serviceAccount, status, ready, restarts, evidence }) => {
      return { namespace, name, workload, serviceAccount, status, ready, restarts, evidence };
    });
    return {
      findings,
      failures,
      sections: pods.map(sectionOf),
      scope: `${plural(pods.length, 'operator pod')} on ${status.context ?? ''}`,
      details: { operators: listed, omissions, fixed },
    };
  });
}

function sectionOf({ namespace, name, workload, status, ready, restarts, findings }: OperatorPod): Section {
  const state = [status, ready ? 'Ready' : 'not Ready', ...(restarts > 0 ? [plural(restarts, 'restart')] : [])];
  return {
    outcome: findings.some(({ severity }) => severity === 'error') ? 'failed' : 'passed',
    heading: `${namespace}/${name}`,
    notes: [`${workload.kind} ${workload.name ?? name}: ${state.join(', ')}`],
    findings,
  };
}
