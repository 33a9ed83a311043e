import type { Lookup } from '../../diagnostics/health/confirm/cluster-view';
import { isRefusal } from '../errors';

/** Keeps "does not exist" apart from "may not be read". Any other failure rejects. */
export function lookUp<T extends object>(answer: Promise<T>): Promise<Lookup<T>> {
  return answer.catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
    return error.status === 403 ? 'forbidden' : 'absent';
  });
}
