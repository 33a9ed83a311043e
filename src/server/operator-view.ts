import { type OperatorPod, resourceFindingsOf } from '../jobs/operators/report';
import type { LogAddress, OperatorView, Row } from '../protocol';
import type { Workspace } from '../sources/workspace';
import type { OperatorViewState } from '../state/operator-feed';
import { clockTime } from './display/answer-report';
import { clusterRow, omissionsRow, operatorRows } from './display/operator-rows';
import { stateOf } from './display/status';

const BUG = 'A bug in Kube Triage stopped the scan. Its output has the details, and Refresh tries again.';

export function operatorViewOf(
  { status, diagnosed, report, staleSince, failure }: OperatorViewState,
  workspace: Pick<Workspace, 'nameOf'>,
): OperatorView {
  const { context, problem } = status;
  const state = stateOf(status);
  if (state === 'offline' || state === 'no-kubeconfig') return { state, context, rows: [], errorCount: 0 };

  const options = { context: context ?? '', now: Date.now(), workspace };
  const { pods = [], kinds = [], omissions = [] } = report ?? {};
  const isStale = staleSince !== undefined;
  const rows = [
    ...(diagnosed.length > 0 ? [clusterRow(diagnosed, options)] : []),
    ...operatorRows({ pods, kinds }, { ...options, isStale }),
    ...(omissions.length > 0 ? [omissionsRow(omissions)] : []),
  ];
  const findings = [...pods.flatMap((pod) => pod.findings), ...resourceFindingsOf(kinds)];
  const view = { context, rows, isStale, errorCount: findings.filter(({ severity }) => severity === 'error').length };

  const trouble = failure === 'bug' ? BUG : (problem ?? failure)?.message;
  if (trouble !== undefined) {
    // Above rows, the next step would push them out of sight. The status item and the diagnosis have it.
    const paragraphs = isStale
      ? [`Stale: as last read at ${clockTime(staleSince)}. ${trouble}`]
      : [trouble, problem?.explanation?.nextStep];
    return { ...view, state: failure === 'bug' ? 'bug' : 'failed', message: paragraphs.filter(Boolean).join('\n\n') };
  }
  if (!report) return { ...view, state: 'loading' };
  const message = pods.length === 0 && rows.length > 0 ? 'No operator pods were found.' : undefined;
  return { ...view, state: 'ready', message };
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
