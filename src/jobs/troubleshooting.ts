import type { Workspace } from '../sources/workspace';
import { LogJob } from './logs/log-job';
import { Refusals } from './logs/refusals';
import type { OpenTarget } from './open-target';
import { OperatorJob } from './operators/operator-job';
import { WhyJob } from './why/why-job';

/** The jobs that answer "why is this not working?". */
export interface Troubleshooting {
  readonly logs: LogJob;
  readonly refusals: Refusals;
  /** Absent where there is no cluster to ask. */
  readonly operators: OperatorJob | undefined;
  readonly why: WhyJob | undefined;
}

export function troubleshootingOf({ connection, catalog }: OpenTarget, workspace: Workspace): Troubleshooting {
  const refusals = new Refusals({ connection, catalog, workspace });
  const logs = new LogJob({ connection, catalog, workspace, refusals });
  return {
    refusals,
    logs,
    operators: connection && new OperatorJob({ connection, catalog, workspace, logs }),
    why: connection && new WhyJob({ connection, catalog, workspace, logs }),
  };
}
