import type { Triage } from '../jobs/triage';
import { logGrew } from '../protocol';
import type { Host } from './host';
import { logAddressOf } from './log-address';

interface Follower {
  readonly triage: Triage;
  readonly stop: AbortController;
  ended?: boolean;
}

/** Streams the pod logs that are open in the editor, and no others. */
export class PodLogs {
  private readonly followers = new Map<string, Follower>();
  private wanted: readonly string[] = [];

  constructor(private readonly host: Host) {
    host.clusters.onDidSwitch(() => this.follow(this.wanted));
  }

  get clustersInUse(): Triage[] {
    return [...this.followers.values()].map(({ triage }) => triage);
  }

  isFollowed(uri: string): boolean {
    return this.followers.has(uri);
  }

  /** Tries again the logs that have ended or were refused: a pod of that name may be back, or the user's rights. */
  retry(): void {
    for (const [uri, { ended }] of this.followers) if (ended) this.followers.delete(uri);
    this.follow(this.wanted);
  }

  follow(uris: readonly string[]): void {
    this.wanted = uris;
    for (const [uri, { triage, stop }] of this.followers) {
      if (uris.includes(uri) && triage === this.clusterOf(uri)) continue;
      stop.abort();
      this.followers.delete(uri);
      // Takes back what was still on its way to a closed tab, or came from a cluster that has been replaced.
      void this.host.connection.sendNotification(logGrew, { uri, text: '', reset: true });
    }
    for (const uri of uris) {
      if (this.followers.has(uri)) continue;
      const follower: Follower = { triage: this.clusterOf(uri), stop: new AbortController() };
      this.followers.set(uri, follower);
      void this.stream(uri, follower).then(() => (follower.ended = true));
    }
  }

  private clusterOf(uri: string): Triage {
    return this.host.clusters.named(logAddressOf(uri)?.context ?? '');
  }

  private async stream(uri: string, { triage, stop: { signal } }: Follower): Promise<void> {
    let reset = true;
    const send = async (text: string): Promise<void> => {
      if (!signal.aborted) await this.host.connection.sendNotification(logGrew, { uri, text, reset });
      reset = false;
    };
    const log = logAddressOf(uri);
    if (!log || !triage.operators) return send(remark(triage.status.problem?.message ?? 'Offline mode is on.'));
    const { tailLines } = this.host.clusters.settings.operators;
    const onTrouble = ({ message }: Error): void => void send(remark(`Still trying to read the log. ${message}`));
    try {
      for await (const text of triage.operators.follow(log, tailLines, signal, onTrouble)) await send(text);
      if (!log.previous) await send(remark('The log has ended.'));
    } catch (error) {
      await send(remark(error instanceof Error ? error.message : String(error)));
    }
  }
}

function remark(text: string): string {
  return `--- Kube Triage: ${text} ---\n`;
}
