import { apiPath, type Connection } from '../client/connection';
import { ApiError } from '../errors';
import { hasTimestamp, LogCursor } from './log-cursor';

/** Both in UTF-16 code units. */
const TAIL_LIMIT = 4 * 1024 * 1024;
const LINE_LIMIT = 64 * 1024;

export interface ContainerAddress {
  readonly namespace: string;
  readonly pod: string;
  readonly container: string;
}

/** The kubelet answered 200, but with its own complaint in place of the log. */
class LogUnavailable extends Error {}

/** Whether a log is not there to be read: the kubelet keeps a previous one only for a while. */
export function isGone(error: unknown): boolean {
  return error instanceof LogUnavailable || (error instanceof ApiError && [400, 404].includes(error.status));
}

/**
 * Reads one container's log, in as many requests as it takes, and gives no line twice. That holds across its runs too:
 * while a container waits to restart, its current log and its previous one are the same.
 */
export class LogReader {
  private readonly cursor = new LogCursor();

  constructor(
    private readonly connection: Connection,
    private readonly address: ContainerAddress,
    private tailLines: number,
    private readonly signal: AbortSignal,
  ) {}

  /** The last lines with their ends, and fewer of them if they are very long. If it fails, nothing counts as read. */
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
    return fresh.map(ended);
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
      const text = batch.filter(isFresh).map(ended).join('');
      if (text) yield text;
    }
  }

  private async *lines(options: LogOptions): AsyncIterable<string[]> {
    const { namespace, pod, container } = this.address;
    const path = apiPath({ apiVersion: 'v1', resource: 'pods', namespace, name: pod, subresource: 'log' });
    const query = { container, timestamps: true, ...options };
    let open = '';
    let isEmpty = true;
    for await (const chunk of this.connection.stream(path, { query, signal: this.signal })) {
      const lines = (open + chunk).split('\n').map((line) => line.slice(0, LINE_LIMIT));
      open = lines.pop() ?? '';
      isEmpty &&= lines.length === 0;
      yield lines;
    }
    // A followed log that ends within a line was cut: the next request brings that line whole.
    if (!open || options.follow) return;
    if (hasTimestamp(open)) yield [open];
    else if (isEmpty) throw new LogUnavailable(open.slice(0, 200));
  }
}

interface LogOptions {
  readonly previous?: boolean;
  readonly follow?: boolean;
  readonly sinceTime?: string;
  readonly tailLines?: number;
}

function ended(line: string): string {
  return `${line}\n`;
}
