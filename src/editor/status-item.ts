import { Disposable, MarkdownString, StatusBarAlignment, ThemeColor, window } from 'vscode';
import { type Status, statusChanged } from '../protocol';
import type { Server } from './language-server';

const ICONS: Record<Status['state'], string> = {
  connecting: 'loading~spin',
  connected: 'pulse',
  offline: 'debug-disconnect',
  'no-kubeconfig': 'debug-disconnect',
  failed: 'warning',
};

const STOPPED: Status = {
  state: 'failed',
  label: 'Kube Triage: stopped',
  tooltip: 'The language server has stopped, and its output says why. Click to start it again.',
};

/** The context and its state. Hidden until the server runs. */
export class StatusItem implements Disposable {
  readonly item = window.createStatusBarItem('kubeTriage.status', StatusBarAlignment.Left);
  private readonly subscriptions: Disposable;

  constructor(server: Server) {
    this.item.name = 'Kube Triage';
    this.subscriptions = Disposable.from(
      this.item,
      server.on(statusChanged, (status) => this.show(status)),
      server.onDidStop(() => this.show(STOPPED)),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private show({ state, label, tooltip }: Status): void {
    const usable = state === 'connected' || state === 'offline';
    this.item.text = `$(${ICONS[state]}) ${label.replaceAll('$(', '\\$(')}`;
    this.item.tooltip = new MarkdownString(tooltip);
    this.item.accessibilityInformation = { label: `Kube Triage, ${label}` };
    this.item.command = usable ? 'kubeTriage.selectContext' : 'kubeTriage.diagnoseCluster';
    this.item.backgroundColor = state === 'failed' ? new ThemeColor('statusBarItem.warningBackground') : undefined;
    this.item.show();
  }
}
