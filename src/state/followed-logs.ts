import type { PodLog } from '../jobs/operators/report';
import type { Triage } from '../jobs/triage';
import { isExpected, surfaceIfBug } from '../model/errors';
import type { Contexts } from './window/contexts';

export interface LogAddress extends PodLog {
  readonly context: string;
}

/** Receives more text of a log. With `reset`, it replaces what came before. The stream waits for the promise. */
export type LogTextListener = (growth: { uri: string; text: string; reset: boolean }) => Promise<void>;

interface Follower {
  readonly triage: Triage;
  readonly stop: AbortController;
  ended?: boolean;
}

/** Streams the pod logs that are open in the editor, and no others. */
export class FollowedLogs {
  private readonly followers = new Map<string, Follower>();
  private wanted: ReadonlyMap<string, LogAddress> = new Map();

  constructor(
    private readonly contexts: Contexts,
    private readonly onText: LogTextListener,
  ) {
    contexts.onDidSwitch(() => this.follow(this.wanted));
  }

  get contextsInUse(): Triage[] {
    return [...this.followers.values()].map(({ triage }) => triage);
  }

  /** Undefined for a document that is not being followed. */
  addressOf(uri: string): LogAddress | undefined {
    return this.wanted.get(uri);
  }

  /** Tries again the logs that have ended or were refused: the pod may be back, or the user may now read its log. */
  retry(): void {
    for (const [uri, log] of this.wanted) if (this.followers.get(uri)?.ended) this.start(uri, log);
  }

  /** Takes the logs by the URIs of their documents. */
  follow(logs: ReadonlyMap<string, LogAddress>): void {
    this.wanted = logs;
    for (const [uri, { triage, stop }] of this.followers) {
      const log = logs.get(uri);
      if (log && triage.identity === this.contexts.named(log.context).identity) continue;
      stop.abort();
      this.followers.delete(uri);
      // Clears text that was still on its way to a closed tab, or that came from a cluster which has been replaced.
      void this.onText({ uri, text: '', reset: true });
    }
    for (const [uri, log] of logs)
      if (this.followers.get(uri)?.triage !== this.contexts.named(log.context)) this.start(uri, log);
  }

  private start(uri: string, log: LogAddress): void {
    const before = this.followers.get(uri);
    before?.stop.abort();
    const follower: Follower = { triage: this.contexts.named(log.context), stop: new AbortController() };
    this.followers.set(uri, follower);
    void this.stream(uri, log, follower, before !== undefined).finally(() => (follower.ended = true));
  }

  /** On a second try, the lines from before stay until there are others to replace them. */
  private async stream(uri: string, log: LogAddress, follower: Follower, isRetry: boolean): Promise<void> {
    const { triage, stop } = follower;
    const { signal } = stop;
    let [hasText, hasLines] = [isRetry, false];
    const send = async (text: string, reset = !hasText): Promise<void> => {
      hasText = true;
      if (!signal.aborted) await this.onText({ uri, text, reset });
    };
    if (!triage.operators) return send(remark(triage.status.problem?.message ?? 'Offline mode is on.'));
    const { tailLines } = this.contexts.settings.operators;
    const onSilence = (reason: string): void => void send(remark(reason));
    try {
      for await (const text of triage.operators.follow(log, tailLines, signal, onSilence)) {
        await send(text, !hasLines);
        hasLines = true;
      }
      if (!log.previous) await send(remark('The log has ended.'));
    } catch (error) {
      surfaceIfBug(error);
      await send(
        remark(isExpected(error) ? error.message : 'A bug in Kube Triage stopped this log. Refresh tries again.'),
      );
    }
  }
}

function remark(text: string): string {
  return `--- Kube Triage: ${text.replace(/\s+/g, ' ')} ---\n`;
}
