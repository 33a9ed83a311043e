import { Disposable, window } from 'vscode';
import { OUTPUT_SCHEME, POD_LOG_SCHEME, refresh, screenChanged } from '../protocol';
import type { LanguageServer } from './client/language-server';
import type { OperatorsView } from './operators-view';
import { urisInTabs } from './documents/virtual-documents';

/** Tells the server what the user is looking at, whenever that changes. */
export function reportScreen(server: LanguageServer, operators: OperatorsView): Disposable {
  let activeDocument: string | undefined;
  let lastSent: string | undefined;
  let { focused } = window.state;

  const report = (): void => {
    // While a preview or a settings page is in front, the last text document still counts as the active one.
    activeDocument = window.activeTextEditor?.document.uri.toString() ?? activeDocument;
    const podLogs = urisInTabs(POD_LOG_SCHEME);
    const screen = { activeDocument, operatorsVisible: operators.visible, podLogs, outputs: urisInTabs(OUTPUT_SCHEME) };
    if (JSON.stringify(screen) !== lastSent) server.notify(screenChanged, screen);
    lastSent = JSON.stringify(screen);
  };

  return Disposable.from(
    server.onDidStart(() => {
      lastSent = undefined;
      report();
    }),
    window.onDidChangeActiveTextEditor(report),
    window.tabGroups.onDidChangeTabs(report),
    window.tabGroups.onDidChangeTabGroups(report),
    operators.onDidChangeVisibility(report),
    window.onDidChangeWindowState((state) => {
      if (state.focused && !focused) server.notify(refresh, { byUser: false });
      focused = state.focused;
    }),
  );
}
