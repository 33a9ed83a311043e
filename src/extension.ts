import type { ExtensionContext } from 'vscode';
import { AnswerPanel } from './editor/answer-panel';
import { showApplySteps } from './editor/apply-step';
import { registerCommands } from './editor/commands';
import { DiagnosisDocument } from './editor/documents/diagnosis-document';
import { registerCodeLinks } from './editor/client/code-links';
import { LanguageServer } from './editor/client/language-server';
import { OperatorsView } from './editor/operators-view';
import { PastedLogs } from './editor/documents/pasted-logs';
import { PodLogDocuments } from './editor/documents/pod-log-documents';
import { RenderedOutputs } from './editor/documents/rendered-outputs';
import { reportScreen } from './editor/screen';
import { startOnDemand } from './editor/start-on-demand';
import { StatusItem } from './editor/status-item';
import { registerTerminalLinks } from './editor/terminal-links';
import { reportTrust } from './editor/client/trust';

/** For the editor tests, since VS Code's API shows no tree's rows, status item or panel. */
interface ExtensionExports {
  readonly server: LanguageServer;
  readonly operators: OperatorsView;
  readonly status: StatusItem;
  readonly answers: AnswerPanel;
}

let running: LanguageServer | undefined;

export function activate(context: ExtensionContext): ExtensionExports {
  const server = (running = new LanguageServer(context.asAbsolutePath('dist/server.cjs')));
  const status = new StatusItem(server);
  const operators = new OperatorsView(server);
  const podLogs = new PodLogDocuments(server);
  const pastedLogs = new PastedLogs(server);
  const diagnosis = new DiagnosisDocument(server);
  const outputs = new RenderedOutputs(server);
  const answers = new AnswerPanel(server, podLogs);
  context.subscriptions.push(
    status,
    operators,
    podLogs,
    pastedLogs,
    diagnosis,
    outputs,
    answers,
    registerCommands({ server, podLogs, pastedLogs, diagnosis, outputs, answers }),
    registerCodeLinks(context.extensionUri),
    registerTerminalLinks(server, pastedLogs),
    showApplySteps(server),
    reportScreen(server, operators),
    startOnDemand(server, operators),
    reportTrust(server),
  );
  return { server, operators, status, answers };
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
