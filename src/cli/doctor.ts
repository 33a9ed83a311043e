import { CommandFiles } from './command-files';
import type { ClusterFlags } from './flags';
import type { Report } from './report/report';
import { withTriage } from './with-triage';

export function doctor(flags: ClusterFlags): Promise<Report> {
  return withTriage(flags, new CommandFiles(undefined), async (triage) => {
    const { context, server, usable, steps } = await triage.diagnose();
    return {
      findings: steps.flatMap((step) => step.findings),
      failures: [],
      sections: steps.map(({ name, outcome, evidence, findings }) => ({
        outcome,
        heading: name,
        notes: evidence,
        findings,
      })),
      scope: `${context ?? 'the cluster'}, which ${usable ? 'can' : 'cannot'} be used`,
      details: {
        context,
        server,
        usable,
        steps: steps.map(({ name, outcome, evidence }) => ({ name, outcome, evidence })),
      },
    };
  });
}
