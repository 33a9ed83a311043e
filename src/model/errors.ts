/**
 * A failure that is no fault of this program: bad input, a file that cannot be read, a cluster that does not answer.
 * Its message is for the user. Any other exception is a bug, and must be reported as one.
 */
export class ExpectedError extends Error {}

/** For a `catch` that carries on after an expected failure. It lets a bug through. */
export function assertExpected(error: unknown): asserts error is ExpectedError {
  if (!isExpected(error)) throw error;
}

/** The operating system's refusals, and the end of work that was aborted, are expected too. */
export function isExpected(error: unknown): error is ExpectedError {
  if (!(error instanceof Error)) return false;
  return error instanceof ExpectedError || 'syscall' in error || ['AbortError', 'TimeoutError'].includes(error.name);
}

/** For `promise.catch`: an expected failure leaves the answer unknown. */
export function unknownIfExpected(error: unknown): undefined {
  assertExpected(error);
  return undefined;
}

/**
 * For a loop or a timer that nobody awaits, and that must go on after a failure. A bug becomes an unhandled rejection,
 * which the front end reports.
 */
export function surfaceIfBug(error: unknown): void {
  // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- whatever was thrown is passed on
  if (!isExpected(error)) void Promise.reject(error);
}
