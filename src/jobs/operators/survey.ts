import type { Connection } from '../../cluster/client/connection';
import { ApiError } from '../../cluster/errors';
import { assignWarnings, objectKey, type Operator } from '../../diagnostics/health/operator';
import type { Warning } from '../../diagnostics/health/warning';
import { maskSecrets } from '../../diagnostics/text/secrets';
import { worstFirst } from '../../model/finding';
import type { Workspace } from '../../sources/workspace';
import type { LogJob } from '../logs/log-job';
import type { LogSource } from '../logs/refusals';
import type { LogAccess } from './container';
import { Census } from './inventory';
import { PodInspection } from './pod';
import type { OperatorPod, OperatorReport, OperatorSearch } from './report';

const STREAM_LIMIT = 250;
const NAMED_FAILURES = 5;

export interface SurveyDependencies {
  readonly connection: Connection;
  readonly workspace: Workspace;
  readonly logs: LogJob;
}

/** The operators that one search finds, and what is known of each so far. */
export class Survey {
  readonly census: Census;
  private inspections = new Map<string, PodInspection>();
  private readonly access: LogAccess;

  constructor(
    private readonly deps: SurveyDependencies,
    search: OperatorSearch,
  ) {
    const { connection, workspace } = deps;
    this.census = new Census(connection, workspace, search);
    this.access = { connection, tailLines: search.tailLines, streams: { free: STREAM_LIMIT } };
  }

  get pods(): PodInspection[] {
    return [...this.inspections.values()];
  }

  /** Catches up with the census. */
  async update(signal: AbortSignal): Promise<void> {
    const operators = await this.census.operators(signal);
    const warnings = assignWarnings(operators, this.census.warnings.items);
    const before = this.inspections;
    this.inspections = new Map(
      operators.map((operator) => {
        const inspection = before.get(operator.pod.uid) ?? new PodInspection(this.access, operator);
        inspection.update(operator, warnings.get(operator) ?? []);
        return [operator.pod.uid, inspection];
      }),
    );
    for (const [uid, inspection] of before) if (!this.inspections.has(uid)) inspection.stop();
  }

  confirm(inspection: PodInspection): Promise<void> {
    const { connection, logs } = this.deps;
    return inspection.confirm(async (findings) => {
      const confirmed = await logs.confirm(findings, sourceFor(inspection.operator, this.census.warnings.items));
      return connection.failure && inspection.hasVerdicts ? undefined : confirmed;
    });
  }

  report(): OperatorReport {
    const now = Date.now();
    const failures = this.pods.flatMap((inspection) => inspection.failures).map(describeFailure);
    const distinct = [...new Set(failures)];
    const more = distinct.length - NAMED_FAILURES;
    return {
      pods: this.pods.map((inspection) => inspection.row(now)).sort(worstPodFirst),
      ...(this.census.isBlind && { blind: true }),
      omissions: [
        ...this.census.omissions,
        ...distinct.slice(0, NAMED_FAILURES),
        ...(more > 0 ? [`${more} more could not be read.`] : []),
      ],
    };
  }
}

/** Of the Warning events, only those about owner references help to explain a refusal. */
export function sourceFor({ pod, workload }: Pick<Operator, 'pod' | 'workload'>, all: readonly Warning[]): LogSource {
  const warnings = all.filter(({ message }) => /blockOwnerDeletion|ownerRef/.test(message));
  // It is Kubernetes' own controller, not the operator, that is refused the creation of the operator's pod.
  if (pod.phase === 'NotCreated') return { warnings };
  return { pod: { namespace: pod.namespace, name: pod.name, serviceAccount: pod.serviceAccount, workload }, warnings };
}

function describeFailure({ log, error }: PodInspection['failures'][number]): string {
  if (error instanceof ApiError && error.status === 403) {
    return 'You may not read the logs of some operators (get on pods/log), so only their status and events are shown.';
  }
  return `Could not read ${log}: ${maskSecrets(error instanceof Error ? error.message : String(error))}`;
}

function worstPodFirst(a: OperatorPod, b: OperatorPod): number {
  const [worstOfA, worstOfB] = [a.findings[0], b.findings[0]];
  const bySeverity = worstOfA && worstOfB ? worstFirst(worstOfA, worstOfB) : Number(!worstOfA) - Number(!worstOfB);
  const nameOf = ({ namespace, name }: OperatorPod): string => objectKey({ kind: 'Pod', namespace, name });
  return bySeverity || Number(a.ready) - Number(b.ready) || (nameOf(a) < nameOf(b) ? -1 : 1);
}
