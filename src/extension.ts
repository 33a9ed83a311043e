import type { ExtensionContext } from 'vscode';
import { registerCommands } from './editor/commands';
import { DiagnosisDocument } from './editor/diagnosis-document';
import { OperatorsView } from './editor/operators-view';
import { PastedLogs } from './editor/pasted-logs';
import { PodLogDocuments } from './editor/pod-log-documents';
import { reportScreen } from './editor/screen';
import { Server } from './editor/language-server';
import { startOnDemand } from './editor/start-on-demand';
import { StatusItem } from './editor/status-item';
import { registerTerminalLinks } from './editor/terminal-links';

/** What the editor suite needs in order to see what VS Code's API does not show. */
interface Parts {
  readonly server: Server;
  readonly operators: OperatorsView;
  readonly status: StatusItem;
}

let running: Server | undefined;

export function activate(context: ExtensionContext): Parts {
  const server = (running = new Server(context.asAbsolutePath('dist/server.cjs')));
  const status = new StatusItem(server);
  const operators = new OperatorsView(server);
  const podLogs = new PodLogDocuments(server);
  const pastedLogs = new PastedLogs(server);
  const diagnosis = new DiagnosisDocument(server);
  context.subscriptions.push(
    status,
    operators,
    podLogs,
    pastedLogs,
    diagnosis,
    registerCommands({ server, podLogs, pastedLogs, diagnosis }),
    registerTerminalLinks(server, pastedLogs),
    reportScreen(server, operators),
    startOnDemand(server, operators),
  );
  return { server, operators, status };
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
