import { Disposable, TabInputText, type Uri, window } from 'vscode';
import { POD_LOG_SCHEME, refresh, screenChanged } from '../protocol';
import type { OperatorsView } from './operators-view';
import type { Server } from './server';

/** Keeps the server told of what the user is looking at. */
export function reportScreen(server: Server, operators: OperatorsView): Disposable {
  let activeDocument: string | undefined;
  let told: string | undefined;
  let { focused } = window.state;

  const report = (): void => {
    // A preview or a settings page in front leaves the status as it was.
    activeDocument = window.activeTextEditor?.document.uri.toString() ?? activeDocument;
    const podLogs = openTabs(POD_LOG_SCHEME).map(String);
    const screen = { activeDocument, operatorsVisible: operators.visible, podLogs };
    if (JSON.stringify(screen) !== told) server.tell(screenChanged, screen);
    told = JSON.stringify(screen);
  };

  return Disposable.from(
    server.onDidStart(() => {
      told = undefined;
      report();
    }),
    window.onDidChangeActiveTextEditor(report),
    window.tabGroups.onDidChangeTabs(report),
    window.tabGroups.onDidChangeTabGroups(report),
    operators.onDidChangeVisibility(report),
    window.onDidChangeWindowState((state) => {
      if (state.focused && !focused) server.tell(refresh, { byUser: false });
      focused = state.focused;
    }),
  );
}

/** Tabs, not documents: VS Code keeps a document for minutes after its tab has closed. */
function openTabs(scheme: string): Uri[] {
  return window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap(({ input }) => (input instanceof TabInputText && input.uri.scheme === scheme ? [input.uri] : []));
}
