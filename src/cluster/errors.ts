import type { V1StatusDetails } from '@kubernetes/client-node';
import { ExpectedError } from '../model/errors';
import type { Finding } from '../model/finding';
import type { Wire } from '../model/wire';

/** The cluster as a whole cannot be used. */
export class ConnectionError extends ExpectedError {
  constructor(readonly finding: Finding) {
    super(finding.message);
  }
}

/**
 * One request failed on a server that otherwise works. `status` is the server's own, or 502 for an answer that was
 * broken or malformed, or 504 for a timeout.
 */
export class ApiError extends ExpectedError {
  constructor(
    readonly status: number,
    message: string,
    readonly reason?: string,
    readonly details?: Wire<V1StatusDetails>,
    readonly body?: string,
    readonly warnings: readonly string[] = [],
  ) {
    super(message);
  }
}

export function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && (error.status === 403 || error.status === 404);
}

/** Undefined where the user may not see the thing, or it does not exist. */
export async function unlessRefused<T>(answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw error;
  }
}
