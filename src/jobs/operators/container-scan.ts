import { Backoff } from '../../cluster/client/backoff';
import type { Connection } from '../../cluster/client/connection';
import { type ContainerAddress, isGone, LogReader } from '../../cluster/objects/pod-logs';
import type { Container } from '../../diagnostics/health/pods/pod';
import { LogScan } from '../../diagnostics/logs/scan';
import type { Finding } from '../../model/finding';
import type { PodFinding, PodLog } from './report';

/** What all the containers of one search share. */
export interface LogReadOptions {
  readonly connection: Connection;
  readonly tailLines: number;
  /** How many more logs may be streamed. Each holds a connection, so the rest are polled. */
  readonly streams: { free: number };
}

const POLL_MS = 15_000;
/** A stream that lasted this long worked, so it is renewed at once. */
const STEADY_MS = 2000;

/** The findings in one container's log, and in that of its previous run. */
export class ContainerScan {
  /** Goes up whenever the findings or the failures may have changed. */
  revision = 0;
  /** Why a log could not be read, by whether it is the previous one. */
  failures: ReadonlyMap<boolean, unknown> = new Map();
  private scans = new Map<boolean, LogScan>();

  constructor(
    private readonly access: LogReadOptions,
    private readonly address: ContainerAddress,
  ) {}

  get findings(): PodFinding[] {
    return [false, true].flatMap((previous) =>
      (this.scans.get(previous)?.findings() ?? []).map((finding) => readIn({ ...this.address, previous }, finding)),
    );
  }

  /** Starts over, so that nothing is counted twice. Until it has read anything, the old findings stay. */
  async read({ restarts, lastExit }: Container, signal: AbortSignal): Promise<LogReader> {
    const { connection, tailLines } = this.access;
    const reader = new LogReader(connection, this.address, tailLines, signal);
    const scans = new Map<boolean, LogScan>();
    const failures = new Map<boolean, unknown>();
    for (const previous of restarts > 0 || lastExit ? [true, false] : [false]) {
      try {
        const scan = new LogScan();
        // Line by line: a sample that was sliced from one big string would keep all of it in memory.
        for (const line of await reader.tail(previous)) scan.write(line);
        scans.set(previous, scan);
      } catch (error) {
        failures.set(previous, error);
      }
    }
    if (signal.aborted) return reader;
    if (scans.size > 0) this.scans = scans;
    this.failures = failures;
    this.revision++;
    return reader;
  }

  /** Reads, and keeps reading for as long as the container runs, through any fault. */
  async watch(container: Container, signal: AbortSignal): Promise<void> {
    const backoff = new Backoff();
    const retry = (atLeastMs?: number): Promise<void> => {
      // While the cluster is away, a request fails without being sent, and the connection does the backing off.
      if (this.access.connection.failure) backoff.reset();
      return backoff.wait(signal, atLeastMs);
    };
    let reader = await this.read(container, signal);
    while (!signal.aborted && [...this.failures].some(([previous, error]) => !(previous && isGone(error)))) {
      await retry();
      reader = await this.read(container, signal);
    }
    const { streams } = this.access;
    while (container.running && !signal.aborted) {
      const follow = streams.free > 0;
      const since = Date.now();
      if (follow) streams.free--;
      // The reader resumes where it stopped, whatever stopped it.
      await this.take(reader.rest({ follow }), signal).catch(() => undefined);
      if (follow) streams.free++;
      if (Date.now() - since > STEADY_MS) backoff.reset();
      await retry(follow ? 0 : POLL_MS);
    }
  }

  private async take(batches: AsyncIterable<string>, signal: AbortSignal): Promise<void> {
    for await (const lines of batches) {
      if (signal.aborted) return;
      this.scans.get(false)?.write(lines);
      this.revision++;
    }
  }
}

function readIn(log: PodLog, { symptoms, ...finding }: Finding): PodFinding {
  // A range counts from the start of a tail that the user never sees.
  return { ...finding, range: undefined, log, symptoms: symptoms?.map((symptom) => readIn(log, symptom)) };
}
