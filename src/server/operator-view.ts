import { type OperatorPod, resourceFindingsOf } from '../jobs/operators/report';
import type { LogAddress, OperatorView, Row } from '../protocol';
import type { Workspace } from '../sources/workspace';
import type { OperatorSnapshot } from '../state/operator-feed';
import { clusterRow, omissionsRow, operatorRows } from './display/operator-rows';
import { stateOf } from './display/status';

const BUG = 'A bug in Kube Triage stopped the scan. Its output has the details, and Refresh tries again.';

export function operatorViewOf(
  { status, diagnosed, report, failure }: OperatorSnapshot,
  workspace: Pick<Workspace, 'nameOf'>,
): OperatorView {
  const { context, problem } = status;
  const state = stateOf(status);
  if (state === 'offline' || state === 'no-kubeconfig') return { state, context, rows: [], errorCount: 0 };

  const options = { context: context ?? '', now: Date.now(), workspace };
  const rows = diagnosed.length > 0 ? [clusterRow(diagnosed, options)] : [];
  if (failure === 'bug') return { state: 'bug', context, message: BUG, rows, errorCount: 0 };
  const message = problem
    ? [problem.message, problem.explanation?.nextStep].filter(Boolean).join('\n\n')
    : failure?.message;
  if (message !== undefined) return { state: 'failed', context, message, rows, errorCount: 0 };
  if (!report) return { state: 'loading', context, rows, errorCount: 0 };

  const { pods, kinds, omissions } = report;
  const findings = [...diagnosed, ...pods.flatMap((pod) => pod.findings), ...resourceFindingsOf(kinds)];
  rows.push(...operatorRows(report, options), ...(omissions.length > 0 ? [omissionsRow(omissions)] : []));
  return {
    state: 'ready',
    context,
    message: pods.length === 0 && rows.length > 0 ? 'No operator pods were found.' : undefined,
    rows,
    errorCount: findings.filter(({ severity }) => severity === 'error').length,
  };
}

/** The logs of the pods, in the order of the view. */
export function logsOf(
  { context = '', pods }: { readonly context?: string; readonly pods: readonly OperatorPod[] },
  workspace: Pick<Workspace, 'nameOf'>,
): LogAddress[] {
  const logsBelow = ({ kind, logs = [], children = [] }: Row): readonly LogAddress[] =>
    kind === 'pod' ? logs : children.flatMap(logsBelow);
  return operatorRows({ pods, kinds: [] }, { context, now: Date.now(), workspace }).flatMap(logsBelow);
}
