import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import {
  CodeActionKind,
  createConnection,
  DidChangeConfigurationNotification,
  DidChangeWatchedFilesNotification,
  type InitializeParams,
  type InitializeResult,
  TextDocumentSyncKind,
  WatchKind,
} from 'vscode-languageserver/node';
import { version } from '../../package.json';
import * as protocol from '../protocol';
import { Workspace } from '../sources/workspace';
import { Buffers } from './buffers';
import { Clusters } from './clusters';
import { Features } from './features';
import { FIX_ALL } from './open-manifests';
import { type LaunchFlags, Settings } from './settings';

const SECTION = 'kubeTriage';

const WATCHERS = [
  { globPattern: '**/*.{yaml,yml,json,tpl,go}' },
  // A folder that is moved or deleted is reported alone, without its files.
  { globPattern: '**/*', kind: WatchKind.Create | WatchKind.Delete },
];

const INITIALIZE_RESULT: InitializeResult = {
  serverInfo: { name: 'kube-triage', version },
  capabilities: {
    textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
    hoverProvider: true,
    completionProvider: {},
    codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix, FIX_ALL] },
    executeCommandProvider: { commands: Object.values(protocol.SERVER_COMMANDS) },
    workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
  },
};

/** Runs the language server on standard input and output. */
export function serve(launched: LaunchFlags): void {
  const flags = { ...launched, kubeconfig: launched.kubeconfig && resolve(launched.kubeconfig) };
  // Editors start a server in the repository, where a relative KUBECONFIG or PATH entry would let it choose a program.
  process.chdir(existsSync(homedir()) ? homedir() : '/');

  const connection = createConnection(process.stdin, process.stdout);
  // A fault in one feature must not take the others down.
  process.on('unhandledRejection', (error) =>
    connection.console.error(error instanceof Error ? String(error.stack) : String(error)),
  );
  const buffers = new Buffers(connection);
  const workspace = new Workspace(buffers);
  buffers.onDidChange((uri) => workspace.changed(uri));

  let client: InitializeParams;
  const readSettings = async (pushed?: unknown): Promise<Settings> => {
    const pulled: unknown = client.capabilities.workspace?.configuration
      ? await connection.workspace.getConfiguration(SECTION).catch(() => undefined)
      : undefined;
    return new Settings(pulled ?? sectionOf(pushed) ?? sectionOf(client.initializationOptions), flags);
  };

  // Nothing may reach a cluster before the settings have said which one, if any.
  const clusters = new Promise<Clusters>((resolve) => {
    connection.onInitialized(() => {
      const { didChangeConfiguration, didChangeWatchedFiles, workspaceFolders } = client.capabilities.workspace ?? {};
      if (didChangeConfiguration?.dynamicRegistration) {
        void connection.client.register(DidChangeConfigurationNotification.type, { section: SECTION });
      }
      if (didChangeWatchedFiles?.dynamicRegistration) {
        void connection.client.register(DidChangeWatchedFilesNotification.type, { watchers: WATCHERS });
      }
      if (workspaceFolders) {
        connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => buffers.changeRoots(added, removed));
      }
      resolve(readSettings().then((settings) => new Clusters(workspace, settings)));
    });
  });
  const features = clusters.then(
    (clusters) => new Features({ connection, capabilities: client.capabilities, buffers, workspace, clusters }),
  );

  connection.onInitialize((params) => {
    client = params;
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- editors without workspace folders send only this
    const { workspaceFolders, rootUri } = params;
    buffers.changeRoots(workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : []), []);
    return INITIALIZE_RESULT;
  });
  connection.onDidChangeConfiguration(async ({ settings }) => (await clusters).configure(await readSettings(settings)));
  connection.onShutdown(async () => (await clusters).dispose());

  connection.onHover(async (params) => (await features).hover(params));
  connection.onCompletion(async (params) => (await features).completions(params));
  connection.onCodeAction(async (params) => (await features).codeActions(params));
  connection.onExecuteCommand(async (params) => (await features).execute(params));
  connection.onNotification(protocol.screenChanged, async (screen) => (await features).screenChanged(screen));
  connection.onNotification(protocol.refresh, async ({ byUser }) => (await features).refresh(byUser));
  connection.onRequest(protocol.diagnose, async () => (await features).diagnose());
  connection.onRequest(protocol.listContexts, async () => (await features).contexts());
  connection.onRequest(protocol.listLogs, async () => (await features).operators.listLogs());
  connection.onRequest(protocol.recognize, async ({ text }) => (await features).recognize(text) ?? null);
  connection.onRequest(protocol.locate, async ({ uri, key }) => (await features).locate(uri, key) ?? null);
  connection.onRequest(protocol.describe, async (what) => (await features).describe(what) ?? null);
  connection.listen();
}

function sectionOf(settings: unknown): unknown {
  return (settings as Partial<Record<string, unknown>> | null | undefined)?.[SECTION];
}
