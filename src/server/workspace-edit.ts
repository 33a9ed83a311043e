import { type ApplyWorkspaceEditResult, TextDocumentEdit, type WorkspaceEdit } from 'vscode-languageserver';
import type { TextEdit } from '../yaml/text';
import type { Host } from './host';

const PREVIEW = 'preview';

/** The edits of one file, by its canonical URI. */
export type FileChange = readonly [uri: string, edits: readonly TextEdit[]];

/** An edit of several files. Begun before they are read, so the editor refuses it if the user has typed since. */
export class PendingEdit {
  private readonly versions: ReadonlyMap<string, number>;

  constructor(private readonly host: Host) {
    this.versions = new Map(host.buffers.documents.all().map(({ uri, version }) => [uri, version]));
  }

  apply(label: string, changes: readonly FileChange[], { preview = false } = {}): Promise<ApplyWorkspaceEditResult> {
    const { buffers, connection } = this.host;
    const spelt = changes.map(([uri, edits]): FileChange => [buffers.documentOf(uri)?.uri ?? uri, edits]);
    return connection.workspace.applyEdit({ label, edit: this.editOf(label, spelt, preview) });
  }

  /** In the richest form that the editor takes. */
  private editOf(label: string, changes: readonly FileChange[], preview: boolean): WorkspaceEdit {
    const takes = this.host.capabilities.workspace?.workspaceEdit;
    if (!takes?.documentChanges)
      return { changes: Object.fromEntries(changes.map(([uri, edits]) => [uri, [...edits]])) };
    const annotationId = preview && takes.changeAnnotationSupport ? PREVIEW : undefined;
    return {
      documentChanges: changes.map(([uri, edits]) =>
        TextDocumentEdit.create(
          { uri, version: this.versions.get(uri) ?? null },
          edits.map((edit) => ({ ...edit, annotationId })),
        ),
      ),
      changeAnnotations: annotationId && { [annotationId]: { label, needsConfirmation: true } },
    };
  }
}
