import { commands, Disposable, MarkdownString, StatusBarAlignment, ThemeColor, window } from 'vscode';
import { type Status, statusChanged } from '../protocol';
import type { LanguageServer } from './client/language-server';

const DIAGNOSE = 'kubeTriage.diagnoseCluster';
const SELECT_CONTEXT = 'kubeTriage.selectContext';
const SHOW_OUTPUT = 'kubeTriage.showOutput';
const WARNING = new ThemeColor('statusBarItem.warningBackground');

const APPEARANCES: Record<Status['state'], { icon: string; command: string; background?: ThemeColor }> = {
  connecting: { icon: 'loading~spin', command: DIAGNOSE },
  connected: { icon: 'pulse', command: SELECT_CONTEXT },
  offline: { icon: 'debug-disconnect', command: SELECT_CONTEXT },
  saved: { icon: 'archive', command: SELECT_CONTEXT },
  unusable: { icon: 'warning', command: SELECT_CONTEXT, background: WARNING },
  'no-kubeconfig': { icon: 'debug-disconnect', command: DIAGNOSE },
  failed: { icon: 'warning', command: DIAGNOSE, background: WARNING },
  bug: { icon: 'bug', command: SHOW_OUTPUT, background: WARNING },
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

  constructor(server: LanguageServer) {
    this.item.name = 'Kube Triage';
    this.subscriptions = Disposable.from(
      this.item,
      commands.registerCommand(SHOW_OUTPUT, () => server.showOutput()),
      server.on(statusChanged, (status) => this.show(status)),
      server.onDidStop(() => this.show(STOPPED)),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private show({ state, label, tooltip }: Status): void {
    const { icon, command, background } = APPEARANCES[state];
    this.item.text = `$(${icon}) ${label.replaceAll('$(', '\\$(')}`;
    this.item.tooltip = new MarkdownString(tooltip);
    this.item.accessibilityInformation = { label: `Kube Triage, ${label}` };
    this.item.command = command;
    this.item.backgroundColor = background;
    this.item.show();
  }
}
