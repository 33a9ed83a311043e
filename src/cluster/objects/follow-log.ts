import { type Container, hasFinished, hasStarted, type Pod } from '../../diagnostics/health/pods/pod';
import { assertExpected } from '../../model/errors';
import { Backoff } from '../client/timing/backoff';
import type { Connection } from '../client/connection';
import { ApiError } from '../errors';
import { type ContainerAddress, isGone, LogReader } from './pod-logs';
import { readPod } from './workloads';

/**
 * A container's log as it is written, through restarts and dropped connections. It waits for a container that has not
 * started, and ends with the pod. It throws if the user may not read the log. `onSilence` is told why no line comes,
 * once for each reason in a row.
 */
export async function* followLog(
  connection: Connection,
  address: ContainerAddress,
  tailLines: number,
  signal: AbortSignal,
  onSilence?: (reason: string) => void,
): AsyncIterable<string> {
  const reader = new LogReader(connection, address, tailLines, signal);
  const backoff = new Backoff(250, 4000);
  let uid: string | undefined;
  /** The restart count of the run that was read last. */
  let run: number | undefined;
  let silence: string | undefined;
  const explain = (reason: string, detail = ''): void => {
    if (reason !== silence && !signal.aborted) onSilence?.(`${reason} ${detail}`.trim());
    silence = reason;
  };

  while (!signal.aborted) {
    try {
      const pod = await readPod(connection, { namespace: address.namespace, name: address.pod }, signal);
      const container = pod.containers.find(({ name }) => name === address.container);
      if (!container || pod.uid !== (uid ??= pod.uid)) return;
      if (!hasStarted(container)) explain(...whyNotStarted(pod, container));
      else {
        if (run === undefined) {
          const lines = await reader.tail(false);
          if (lines.length > 0) yield lines.join('');
          else explain(`Container ${container.name} has written nothing yet.`);
        } else if (container.restarts > run) yield* restOfPreviousRun(reader);
        run = container.restarts;
        for await (const lines of reader.rest({ follow: container.running !== undefined })) {
          backoff.reset();
          silence = undefined;
          yield lines;
        }
      }
      if (hasFinished(pod) || (container.init && container.exit?.code === 0)) return;
    } catch (error) {
      assertExpected(error);
      if (error instanceof ApiError && error.status === 404 && error.details?.kind === 'pods') return;
      // A later 403 is tried again: a restarted API server refuses everything until it has read its roles.
      if (error instanceof ApiError && error.status === 403 && run === undefined) throw error;
      // Once lines have come, a dropped connection is mended without a word.
      if (run === undefined || (error instanceof ApiError && (error.status >= 500 || error.status === 429)))
        explain('Still trying to read the log.', error.message);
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

function whyNotStarted({ unschedulable }: Pod, { name, waiting }: Container): [reason: string, detail?: string] {
  const state = waiting?.reason ?? (unschedulable === undefined ? 'Pending' : 'Unschedulable');
  return [
    `Container ${name} has not started (${state}). Its log follows when it does.`,
    waiting?.message ?? unschedulable,
  ];
}
