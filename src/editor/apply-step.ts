import { type Disposable, env, Uri, window, workspace } from 'vscode';
import { fixApplied, withoutLinks } from '../protocol';
import type { LanguageServer } from './client/language-server';

const SAVE_AND_COPY = 'Save and Copy Command';
const COPY = 'Copy Command';

/** Says that a fix has yet to be saved and applied. The command is only ever copied, never run. */
export function showApplySteps(server: LanguageServer): Disposable {
  return server.on(fixApplied, ({ message, command, uris }) => {
    const choices = command ? [SAVE_AND_COPY, COPY] : [];
    void window.showInformationMessage(withoutLinks(message), ...choices).then(async (choice) => {
      if (!choice || !command) return;
      await env.clipboard.writeText(command);
      if (choice === SAVE_AND_COPY) for (const uri of uris) await workspace.save(Uri.parse(uri));
    });
  });
}
