import { Backoff } from '../../cluster/client/timing/backoff';
import type { Connection } from '../../cluster/client/connection';
import { type ContainerAddress, isGone, LogReader } from '../../cluster/objects/pod-logs';
import type { Container } from '../../diagnostics/health/pods/pod';
import { LogScan } from '../../diagnostics/logs/scan';
import { assertExpected, ExpectedError } from '../../model/errors';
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
  /** Whether reading was tried, with or without success. */
  isRead = false;
  /** Why a log could not be read. Here and in `scans`, the key is true for the previous log. */
  failures: ReadonlyMap<boolean, ExpectedError> = new Map();
  private scans = new Map<boolean, LogScan>();
  /** Set while following the log fails. A new try has to last a while before it counts as working. */
  private behindUntil = 0;

  constructor(
    private readonly options: LogReadOptions,
    private readonly address: ContainerAddress,
    /** Called whenever the findings may have changed. */
    private readonly onChange: () => void,
  ) {}

  get findings(): PodFinding[] {
    return [false, true].flatMap((previous) =>
      (this.scans.get(previous)?.findings() ?? []).map((finding) => withLog({ ...this.address, previous }, finding)),
    );
  }

  /** Whether new lines are being missed. */
  get isBehind(): boolean {
    return Date.now() < this.behindUntil;
  }

  /** Reads the logs afresh, so that nothing is counted twice. If neither can be read, the old findings stay. */
  async read({ restarts, lastExit }: Container, signal: AbortSignal): Promise<LogReader> {
    const { connection, tailLines } = this.options;
    const reader = new LogReader(connection, this.address, tailLines, signal);
    const scans = new Map<boolean, LogScan>();
    const failures = new Map<boolean, ExpectedError>();
    for (const previous of restarts > 0 || lastExit ? [true, false] : [false]) {
      try {
        const scan = new LogScan({ isUnselected: true });
        // Line by line: a sample that was sliced from one big string would keep all of it in memory.
        for (const line of await reader.tail(previous)) scan.write(line);
        scans.set(previous, scan);
      } catch (error) {
        assertExpected(error);
        failures.set(previous, error);
      }
    }
    if (signal.aborted) return reader;
    if (scans.size > 0) this.scans = scans;
    this.failures = failures;
    this.behindUntil = 0;
    this.isRead = true;
    this.onChange();
    return reader;
  }

  /** Reads, and keeps reading for as long as the container runs, through any failure of the cluster. */
  async watch(container: Container, signal: AbortSignal): Promise<void> {
    const backoff = new Backoff();
    const retry = (atLeastMs?: number): Promise<void> => {
      // While the cluster is away, requests fail without being sent, and the connection has its own back-off.
      if (this.options.connection.failure) backoff.reset();
      return backoff.wait(signal, atLeastMs);
    };
    let reader = await this.read(container, signal);
    while (!signal.aborted && [...this.failures].some(([previous, error]) => !(previous && isGone(error)))) {
      await retry();
      reader = await this.read(container, signal);
    }
    const { streams } = this.options;
    while (container.running && !signal.aborted) {
      const follow = streams.free > 0;
      const since = Date.now();
      if (follow) streams.free--;
      // After a failure, the next request resumes from the last line read.
      if (this.isBehind) this.behindUntil = since + STEADY_MS;
      await this.scanLines(reader.rest({ follow }), signal).catch((error: unknown) => {
        assertExpected(error);
        if (!signal.aborted && !isGone(error)) this.behindUntil = Infinity;
      });
      if (follow) streams.free++;
      if (Date.now() - since > STEADY_MS) backoff.reset();
      await retry(follow ? 0 : POLL_MS);
    }
  }

  private async scanLines(batches: AsyncIterable<string>, signal: AbortSignal): Promise<void> {
    for await (const lines of batches) {
      if (signal.aborted) return;
      this.scans.get(false)?.write(lines);
      this.onChange();
    }
  }
}

export function withLog(log: PodLog, { symptoms, ...finding }: Finding): PodFinding {
  // The range is dropped: it counts lines from the start of the tail read here, and an opened log starts elsewhere.
  return { ...finding, range: undefined, log, symptoms: symptoms?.map((symptom) => withLog(log, symptom)) };
}
