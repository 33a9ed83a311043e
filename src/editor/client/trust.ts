import { Disposable, workspace } from 'vscode';
import { trustGranted } from '../../protocol';
import type { LanguageServer } from './language-server';

/** Tells the server that it may render. Also at its start, since trust may be granted while it is starting. */
export function reportTrust(server: LanguageServer): Disposable {
  const report = (): void => {
    if (workspace.isTrusted) server.notify(trustGranted, {});
  };
  return Disposable.from(workspace.onDidGrantWorkspaceTrust(report), server.onDidStart(report));
}
