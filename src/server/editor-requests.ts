import {
  type ApplyWorkspaceEditResult,
  type ClientCapabilities,
  type Connection,
  type Location,
  MessageType,
  ShowMessageNotification,
  TextDocumentEdit,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import { type ApplyStep, fixApplied, withoutLinks } from '../protocol';
import type { VersionedEdits } from '../state/window/documents';
import type { Progress } from '../state/workspace-check';

const PREVIEW = 'preview';

/** What the server asks of the editor, each in the richest form that the editor supports. */
export class EditorRequests {
  constructor(
    private readonly connection: Connection,
    private readonly capabilities: ClientCapabilities,
    private readonly showsFixApplied = false,
  ) {}

  applyEdit(
    label: string,
    changes: readonly VersionedEdits[],
    { preview = false } = {},
  ): Promise<ApplyWorkspaceEditResult> {
    return this.connection.workspace.applyEdit({ label, edit: this.editOf(label, changes, preview) });
  }

  async showPlace({ uri, range }: Location): Promise<void> {
    if (!this.capabilities.window?.showDocument?.support) return;
    await this.connection.window.showDocument({ uri, selection: range, takeFocus: true });
  }

  showMessage(type: MessageType, text: string): Promise<void> {
    return this.connection.sendNotification(ShowMessageNotification.type, { type, message: withoutLinks(text) });
  }

  showApplyStep(step: ApplyStep, uris: readonly string[]): Promise<void> {
    return this.showsFixApplied
      ? this.connection.sendNotification(fixApplied, { ...step, uris })
      : this.showMessage(MessageType.Info, step.message);
  }

  /** Shows a progress bar, which the user can cancel, while `run` goes through files. */
  async withProgress<T>(title: string, run: (progress: Progress) => Promise<T>): Promise<T> {
    const bar = await this.connection.window.createWorkDoneProgress();
    const cancel = new AbortController();
    bar.token.onCancellationRequested(() => cancel.abort());
    const report = (done: number, total: number): void => {
      const percent = (count: number): number => Math.floor((100 * count) / total);
      if (percent(done) > percent(done - 1)) bar.report(percent(done), `${done} of ${total} files`);
    };
    bar.begin(title, 0, undefined, true);
    return run({ signal: cancel.signal, report }).finally(() => bar.done());
  }

  private editOf(label: string, changes: readonly VersionedEdits[], preview: boolean): WorkspaceEdit {
    const supported = this.capabilities.workspace?.workspaceEdit;
    if (!supported?.documentChanges)
      return { changes: Object.fromEntries(changes.map(({ uri, edits }) => [uri, [...edits]])) };
    const annotationId = preview && supported.changeAnnotationSupport ? PREVIEW : undefined;
    return {
      documentChanges: changes.map(({ uri, version = null, edits }) =>
        TextDocumentEdit.create(
          { uri, version },
          edits.map((edit) => ({ ...edit, annotationId })),
        ),
      ),
      changeAnnotations: annotationId && { [annotationId]: { label, needsConfirmation: true } },
    };
  }
}
