import { logGrew } from '../protocol';
import type { Triage } from '../triage/triage';
import type { Host } from './host';
import { logAddressOf } from './log-address';

interface Follower {
  readonly triage: Triage;
  readonly stop: AbortController;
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

  follow(uris: readonly string[]): void {
    this.wanted = uris;
    for (const [uri, { triage, stop }] of this.followers) {
      if (uris.includes(uri) && triage === this.clusterOf(uri)) continue;
      stop.abort();
      this.followers.delete(uri);
    }
    for (const uri of uris) {
      if (this.followers.has(uri)) continue;
      const follower = { triage: this.clusterOf(uri), stop: new AbortController() };
      this.followers.set(uri, follower);
      void this.stream(uri, follower);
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
    try {
      for await (const text of triage.operators.follow(log, this.host.clusters.settings.operators.tailLines, signal)) {
        await send(text);
      }
      if (!log.previous) await send(remark('The log has ended.'));
    } catch (error) {
      await send(remark(error instanceof Error ? error.message : String(error)));
    }
  }
}

function remark(text: string): string {
  return `--- Kube Triage: ${text} ---\n`;
}
