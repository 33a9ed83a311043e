import { expect } from 'vitest';
import type { ConnectionOptions } from '../../src/cluster/client/connection';
import type { Diagnosis } from '../../src/diagnostics/connection/diagnosis';
import { diagnose } from '../../src/jobs/doctor/doctor';
import type { Finding } from '../../src/model/finding';
import { tryOpen } from './servers/connections';

export const doctor = (options: ConnectionOptions) => diagnose(tryOpen(options));

export const stepOf = ({ steps }: Diagnosis, name: string) => steps.find((step) => step.name === name)!;

export const adviceOf = ({ message, explanation }: Finding) => `${message} ${explanation!.nextStep}`;

/** The failed steps as the user reads them: "Step: code: message and next step". */
export function failures({ steps }: Diagnosis) {
  return steps.flatMap(({ name, findings }) => findings.map((one) => `${name}: ${one.code}: ${adviceOf(one)}`));
}

/** A credential that no report may hold. */
export const TOKEN = 'plainly-a-credential';

/** The one thing that the doctor finds wrong with a cluster that cannot be used. */
export async function onlyFailure(options: ConnectionOptions) {
  const diagnosis = await doctor(options);
  expect(diagnosis.usable).toBe(false);
  expect(JSON.stringify(diagnosis)).not.toContain(TOKEN);
  expect(diagnosis.steps.map(({ outcome }) => outcome[0]).join('')).toMatch(/^[ps]*fs+$/);
  expect(failures(diagnosis)).toHaveLength(1);
  return failures(diagnosis)[0];
}
