import { setTimeout as sleep } from 'node:timers/promises';
import { surfaceIfBug } from './errors';

/** How long a request of the editor waits for helm, the cluster or a scan of the workspace. */
const WAIT_MS = 700;

export const LATE = Symbol('late');

/** Work that takes longer goes on, for the next request to use. */
export async function briefly<T>(work: Promise<T>, waitMs = WAIT_MS): Promise<T | typeof LATE> {
  const result = await Promise.race([work, sleep(waitMs, LATE, { ref: false })]);
  if (result === LATE) work.catch(surfaceIfBug);
  return result;
}
