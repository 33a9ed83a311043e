import type { Step } from '../../diagnostics/connection/diagnosis';
import { CommandFiles } from '../io/command-files';
import type { Report, Section } from '../report/report';
import type { ClusterFlags } from './flags';
import { withTarget } from './with-target';

export function doctor(flags: ClusterFlags): Promise<Report> {
  return withTarget(flags, new CommandFiles(undefined), async (target) => {
    const { context, server, usable, steps } = await target.diagnose();
    return {
      findings: steps.flatMap((step) => step.findings),
      failures: [],
      sections: sectionsOf(steps),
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

/** When consecutive steps were skipped for the same reason, only the last of them prints it. */
function sectionsOf(steps: readonly Step[]): Section[] {
  const reasonOf = (step?: Step): string | undefined =>
    step?.outcome === 'skipped' ? step.evidence.join() : undefined;
  return steps.map((step, index) => {
    const sharedWithNext = reasonOf(step) !== undefined && reasonOf(step) === reasonOf(steps[index + 1]);
    return {
      outcome: step.outcome,
      heading: step.name,
      notes: sharedWithNext ? [] : step.evidence,
      findings: step.findings,
    };
  });
}
