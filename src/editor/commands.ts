import { commands, Disposable, env, window } from 'vscode';
import { describe, FOLLOW_LINK, type Question, refresh, type Row, SERVER_COMMANDS, withoutLinks } from '../protocol';
import type { AnswerPanel } from './answer-panel';
import type { DiagnosisDocument } from './documents/diagnosis-document';
import type { LanguageServer } from './client/language-server';
import type { PastedLogs } from './documents/pasted-logs';
import { explainSelectionOrClipboard } from './explain';
import { selectContext } from './pickers/context-picker';
import { pickFix, pickLog } from './pickers/pickers';
import type { PodLogDocuments } from './documents/pod-log-documents';
import type { RenderedOutputs } from './documents/rendered-outputs';

const MESSAGE_MS = 8000;

interface Dependencies {
  readonly server: LanguageServer;
  readonly podLogs: PodLogDocuments;
  readonly pastedLogs: PastedLogs;
  readonly diagnosis: DiagnosisDocument;
  readonly outputs: RenderedOutputs;
  readonly answers: AnswerPanel;
}

/** What a command was run on: a node of the view, or the question of a CodeLens. */
type CommandArgument = { readonly row?: Row } & Partial<Question>;

export function registerCommands(deps: Dependencies): Disposable {
  const { server, podLogs, pastedLogs, diagnosis, outputs, answers } = deps;
  const onWorkspace = async (command: string): Promise<void> => {
    await server.start();
    window.setStatusBarMessage(await commands.executeCommand<string>(command), MESSAGE_MS);
  };
  const refreshAll = async (): Promise<void> => {
    await server.start();
    server.notify(refresh, { byUser: true });
  };

  /** A command in the view's menus receives the row that it was run on. */
  const handlers: Record<string, (row?: Row) => Promise<unknown>> = {
    diagnoseCluster: () => diagnosis.run(),
    showRenderedOutput: () => outputs.show(),
    selectContext: () => selectContext(server),
    refresh: refreshAll,
    fixWorkspaceManifests: () => onWorkspace(SERVER_COMMANDS.fixWorkspace),
    copyAsMarkdown: (row) => copyAsMarkdown(server, row),
    async checkWorkspaceManifests() {
      await commands.executeCommand('workbench.panel.markers.view.focus');
      await onWorkspace(SERVER_COMMANDS.checkWorkspace);
    },
    async scanOperatorLogs() {
      await refreshAll();
      await commands.executeCommand('kubeTriage.operators.focus');
    },
    async openOperatorLog(row) {
      const log = await pickLog(server, row?.logs);
      if (log) await podLogs.open(log, row?.finding?.id);
    },
    explainSelectionOrClipboard: () => explainSelectionOrClipboard(server, pastedLogs),
    // Only a menu's `when` clause can tell that a terminal has a selection, so this stands in for the one above then.
    explainTerminalSelection: () => explainSelectionOrClipboard(server, pastedLogs, { hasTerminalSelection: true }),
    async applyFix(row) {
      const fix = await pickFix(row?.fixes ?? []);
      if (fix) await commands.executeCommand(SERVER_COMMANDS.applyFix, row?.finding, fix.id);
    },
  };

  const register = (command: string, handler: (argument?: CommandArgument) => Promise<unknown>): Disposable =>
    commands.registerCommand(command, (argument?: CommandArgument) =>
      handler(argument).catch((error: unknown) => {
        server.logFailure(`The command ${command} failed.`, error);
        void window.showErrorMessage(withoutLinks(error instanceof Error ? error.message : String(error)));
      }),
    );

  return Disposable.from(
    ...Object.entries(handlers).map(([name, handler]) =>
      register(`kubeTriage.${name}`, (argument) => handler(argument?.row)),
    ),
    register('kubeTriage.why', (argument) => answers.ask(questionOf(argument))),
    register(FOLLOW_LINK, (index) => answers.follow(index)),
  );
}

function questionOf(argument: CommandArgument | undefined): Question | undefined {
  const subject = argument?.row?.subject ?? argument?.subject;
  return subject && { context: argument?.context, subject };
}

/** Copies the row's finding or, with no row, the findings on the selected lines. */
async function copyAsMarkdown(server: LanguageServer, row: Row | undefined): Promise<void> {
  const client = await server.start();
  const editor = window.activeTextEditor;
  const convert = client.code2ProtocolConverter;
  const what =
    row?.finding ?? (editor && { uri: convert.asUri(editor.document.uri), range: convert.asRange(editor.selection) });
  const markdown = what && (await client.sendRequest(describe, what));
  if (markdown) await env.clipboard.writeText(markdown);
  window.setStatusBarMessage(
    markdown ? 'Copied, with tokens and keys masked.' : 'There is no finding on this line.',
    MESSAGE_MS,
  );
}
