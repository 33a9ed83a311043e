import { inspect } from 'node:util';
import { version } from '../../../package.json';
import { ConnectionError } from '../../cluster/errors';
import { maskSecrets } from '../../diagnostics/text/secrets';
import { type ExpectedError, isExpected } from '../../model/errors';
import type { Finding } from '../../model/finding';
import { reasonOf as systemReasonOf } from '../../sources/files/text-file';
import { complain, notice } from './terminal';

const THIS_IS_A_BUG = `This is a bug in Kube Triage ${version}`;

/** The stacks that were printed, so that a bug which a thousand files run into is printed once. */
const reported = new Set<string>();

export function hasReportedBug(): boolean {
  return reported.size > 0;
}

export function reportBug(error: unknown): void {
  // An error's other properties are left out, since they may hold a request or a manifest.
  const stack = maskSecrets(error instanceof Error ? (error.stack ?? String(error)) : inspect(error));
  if (reported.has(stack)) return;
  reported.add(stack);
  complain(`${THIS_IS_A_BUG}. Please report it, with these lines:`);
  for (const line of stack.split('\n')) notice(`  ${line}`);
}

/** For an error that ends the command. */
export function reportError(error: unknown): void {
  if (isExpected(error)) complain(reasonOf(error));
  else reportBug(error);
}

/** For an error that spoils one file and lets the command go on. It adds a line to the report's `failures`. */
export function recordFailure(failures: string[], file: string, error: unknown): void {
  if (isExpected(error)) {
    failures.push(`${file}: ${reasonOf(error)}`);
    return;
  }
  reportBug(error);
  failures.push(`${file}: ${THIS_IS_A_BUG}: ${maskSecrets(String(error))}`);
}

export function reasonOf(error: ExpectedError): string {
  return error instanceof ConnectionError ? causeOf(error.finding) : systemReasonOf(error);
}

/** Why the cluster cannot be used, on one line. */
export function causeOf({ code, message, explanation }: Finding): string {
  return [message, explanation?.nextStep, `(${code})`].filter(Boolean).join(' ');
}
