import { setMaxListeners } from 'node:events';

/**
 * Runs `work` with a signal that aborts with any of the given ones, and rejects at once when that happens.
 * `AbortSignal.any` would leave a reference on a long-lived signal for every request.
 */
export async function withSignals<T>(
  signals: readonly (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const sources = signals.filter((signal) => signal !== undefined);
  for (const source of sources) source.throwIfAborted();
  const joined = new AbortController();
  const abort = (): void => joined.abort(sources.find(({ aborted }) => aborted)?.reason);
  setMaxListeners(0, joined.signal, ...sources);
  for (const source of sources) source.addEventListener('abort', abort);
  try {
    return await new Promise<T>((resolve, reject) => {
      joined.signal.addEventListener('abort', () => reject(joined.signal.reason as Error));
      work(joined.signal).then(resolve, reject);
    });
  } finally {
    for (const source of sources) source.removeEventListener('abort', abort);
  }
}
