import type { Connection } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { LOG_LANGUAGE } from '../protocol';
import type { Documents } from '../state/window/documents';
import { podOf } from './log-address';

/** Passes the editor's notifications about documents and files on, at once and in their order. */
export function syncDocuments(
  connection: Connection,
  documents: Documents,
  onException: (error: unknown) => void,
): void {
  const guarded =
    <Params>(handler: (params: Params) => void) =>
    (params: Params): void => {
      try {
        handler(params);
      } catch (error) {
        onException(error);
      }
    };
  connection.onDidOpenTextDocument(
    guarded(({ textDocument: { uri, languageId, version, text } }) => {
      const language = languageId === LOG_LANGUAGE ? 'log' : languageId;
      documents.open(TextDocument.create(uri, language, version, text), podOf(uri));
    }),
  );
  connection.onDidChangeTextDocument(
    guarded(({ textDocument: { uri, version }, contentChanges }) => {
      if (contentChanges.length === 0) return;
      documents.edit(uri, (buffer) => TextDocument.update(buffer as TextDocument, contentChanges, version));
    }),
  );
  connection.onDidSaveTextDocument(guarded(({ textDocument }) => documents.save(textDocument.uri)));
  connection.onDidCloseTextDocument(guarded(({ textDocument }) => documents.close(textDocument.uri)));
  connection.onDidChangeWatchedFiles(
    guarded(({ changes }) => {
      for (const { uri } of changes) documents.changedOnDisk(uri);
    }),
  );
}
