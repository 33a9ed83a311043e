import type { ConnectionOptions } from '../../src/cluster/connection';
import type { Diagnosis } from '../../src/diagnostics/connection/diagnosis';
import { diagnose } from '../../src/triage/doctor';
import { tryOpen } from './connections';

export const doctor = (options: ConnectionOptions) => diagnose(tryOpen(options));

export const stepOf = ({ steps }: Diagnosis, name: string) => steps.find((step) => step.name === name)!;

/** The failed steps as the user reads them: "Step: code: message". */
export function failures({ steps }: Diagnosis) {
  return steps.flatMap(({ name, findings }) => findings.map(({ code, message }) => `${name}: ${code}: ${message}`));
}
