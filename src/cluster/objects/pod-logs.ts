import { ExpectedError } from '../../model/errors';
import { apiPath, type Connection } from '../client/connection';
import { ApiError } from '../errors';
import { hasTimestamp, LogCursor } from './log-cursor';

// Both limits count UTF-16 code units.
const TAIL_LIMIT = 4 * 1024 * 1024;
const LINE_LIMIT = 64 * 1024;

export interface ContainerAddress {
  readonly namespace: string;
  readonly pod: string;
  readonly container: string;
}

/** The kubelet answered 200, but sent an error message in place of the log. */
class LogUnavailable extends ExpectedError {}

/** Whether the log no longer exists. The kubelet keeps the log of a previous run only for a while. */
export function isGone(error: unknown): boolean {
  return error instanceof LogUnavailable || (error instanceof ApiError && [400, 404].includes(error.status));
}

/**
 * Reads one container's log, in as many requests as it takes, and gives no line twice. That includes the lines
 * that the current log shares with the previous one, which are the same log while a container waits to restart.
 */
export class LogReader {
  private readonly cursor = new LogCursor();

  constructor(
    private readonly connection: Connection,
    private readonly address: ContainerAddress,
    private tailLines: number,
    private readonly signal: AbortSignal,
  ) {}

  /** The last lines, each with its newline, and fewer if they are very long. A failure leaves the cursor as it was. */
  async tail(previous: boolean): Promise<string[]> {
    const lines: string[] = [];
    let size = 0;
    for await (const batch of this.lines({ previous, tailLines: this.tailLines })) {
      for (const line of batch) {
        lines.push(line);
        size += line.length;
      }
      if (size > TAIL_LIMIT) break;
    }
    if (size > TAIL_LIMIT) {
      // The server's own `limitBytes` would keep the oldest lines, and the newest matter most.
      this.tailLines = Math.floor(Math.min(lines.length, this.tailLines) / 2);
      return this.tail(previous);
    }
    const fresh = lines.filter(this.cursor.resume());
    if (lines.length >= this.tailLines) this.cursor.cutBefore(lines[0] ?? '');
    return fresh.map(withNewline);
  }

  /** What was written since the last line read, in batches of whole lines. */
  async *rest(options: { readonly previous?: boolean; readonly follow?: boolean }): AsyncIterable<string> {
    const { sinceTime } = this.cursor;
    const isFresh = this.cursor.resume();
    for await (const batch of this.lines({
      ...options,
      sinceTime,
      tailLines: sinceTime ? undefined : this.tailLines,
    })) {
      const text = batch.filter(isFresh).map(withNewline).join('');
      if (text) yield text;
    }
  }

  private async *lines(options: LogOptions): AsyncIterable<string[]> {
    const { namespace, pod, container } = this.address;
    const path = apiPath({ apiVersion: 'v1', resource: 'pods', namespace, name: pod, subresource: 'log' });
    const query = { container, timestamps: true, ...options };
    let unfinished = '';
    let isEmpty = true;
    for await (const chunk of this.connection.stream(path, { query, signal: this.signal })) {
      const lines = (unfinished + chunk).split('\n').map((line) => line.slice(0, LINE_LIMIT));
      unfinished = lines.pop() ?? '';
      isEmpty &&= lines.length === 0;
      yield lines;
    }
    // A followed log that ends in mid-line was cut off. The next request brings that line whole.
    if (!unfinished || options.follow) return;
    if (hasTimestamp(unfinished)) yield [unfinished];
    else if (isEmpty) throw new LogUnavailable(unfinished.slice(0, 200));
  }
}

interface LogOptions {
  readonly previous?: boolean;
  readonly follow?: boolean;
  readonly sinceTime?: string;
  readonly tailLines?: number;
}

function withNewline(line: string): string {
  return `${line}\n`;
}
