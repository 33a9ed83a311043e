import { hasFinished, hasStarted } from '../../diagnostics/health/pods/pod';
import { assertExpected } from '../../model/errors';
import { Backoff } from '../client/timing/backoff';
import type { Connection } from '../client/connection';
import { ApiError } from '../errors';
import { type ContainerAddress, isGone, LogReader } from './pod-logs';
import { readPod } from './workloads';

/**
 * A container's log as it is written, through restarts and dropped connections. It waits for a container that has not
 * started, and ends with the pod. It throws if the user may not read the log, and calls `onTrouble` once for each
 * period in which the server answers but cannot give the log.
 */
export async function* followLog(
  connection: Connection,
  address: ContainerAddress,
  tailLines: number,
  signal: AbortSignal,
  onTrouble?: (error: ApiError) => void,
): AsyncIterable<string> {
  const reader = new LogReader(connection, address, tailLines, signal);
  const backoff = new Backoff(250, 4000);
  let uid: string | undefined;
  /** The restart count of the run that was read last. */
  let run: number | undefined;
  let isTroubled = false;

  while (!signal.aborted) {
    try {
      const pod = await readPod(connection, { namespace: address.namespace, name: address.pod }, signal);
      const container = pod.containers.find(({ name }) => name === address.container);
      if (!container || pod.uid !== (uid ??= pod.uid)) return;
      if (hasStarted(container)) {
        if (run === undefined) yield* asBatch(await reader.tail(false));
        else if (container.restarts > run) yield* restOfPreviousRun(reader);
        run = container.restarts;
        for await (const lines of reader.rest({ follow: container.running !== undefined })) {
          backoff.reset();
          isTroubled = false;
          yield lines;
        }
      }
      if (hasFinished(pod) || (container.init && container.exit?.code === 0)) return;
    } catch (error) {
      assertExpected(error);
      if (error instanceof ApiError && error.status === 404 && error.details?.kind === 'pods') return;
      // A later 403 is tried again: a restarted API server refuses everything until it has read its roles.
      if (error instanceof ApiError && error.status === 403 && run === undefined) throw error;
      if (error instanceof ApiError && error.status >= 500 && !isTroubled) {
        isTroubled = true;
        onTrouble?.(error);
      }
    }
    await backoff.wait(signal);
  }
}

/** What the container wrote between the last line read and its restart. The kubelet may have dropped it already. */
async function* restOfPreviousRun(reader: LogReader): AsyncIterable<string> {
  try {
    yield* reader.rest({ previous: true });
  } catch (error) {
    if (!isGone(error)) throw error;
  }
}

function asBatch(lines: readonly string[]): string[] {
  return lines.length > 0 ? [lines.join('')] : [];
}
