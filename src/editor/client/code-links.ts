import { commands, type Diagnostic, type Disposable, TabInputWebview, Uri, window } from 'vscode';

const SHOW_CODE = 'kubeTriage.showCode';

/** VS Code would open the server's link as Markdown source, at the top. Its preview goes to the heading. */
export function linkToPreview(diagnostic: Diagnostic): void {
  if (typeof diagnostic.code !== 'object') return;
  const { value } = diagnostic.code;
  diagnostic.code = { value, target: Uri.from({ scheme: 'command', path: SHOW_CODE, query: JSON.stringify([value]) }) };
}

export function registerCodeLinks(extension: Uri): Disposable {
  const page = Uri.joinPath(extension, 'docs/codes.md');
  return commands.registerCommand(SHOW_CODE, async (code: string) => {
    // Beside the preview itself, each click would open another column.
    if (window.tabGroups.activeTabGroup.activeTab?.input instanceof TabInputWebview) {
      await commands.executeCommand('workbench.action.focusPreviousGroup');
    }
    await commands.executeCommand('markdown.showPreviewToSide', page.with({ fragment: code }));
  });
}
