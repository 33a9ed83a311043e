import { Disposable, window } from 'vscode';
import { POD_LOG_SCHEME, refresh, screenChanged } from '../protocol';
import { urisOf } from './made-up-documents';
import type { OperatorsView } from './operators-view';
import type { Server } from './language-server';

/** Keeps the server told of what the user is looking at. */
export function reportScreen(server: Server, operators: OperatorsView): Disposable {
  let activeDocument: string | undefined;
  let told: string | undefined;
  let { focused } = window.state;

  const report = (): void => {
    // A preview or a settings page in front leaves the status as it was.
    activeDocument = window.activeTextEditor?.document.uri.toString() ?? activeDocument;
    const podLogs = urisOf(POD_LOG_SCHEME);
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
