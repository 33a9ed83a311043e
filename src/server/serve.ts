import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import {
  CodeActionKind,
  createConnection,
  DidChangeConfigurationNotification,
  DidChangeWatchedFilesNotification,
  ErrorCodes,
  type InitializeParams,
  type InitializeResult,
  type Location,
  LSPErrorCodes,
  ResponseError,
  TextDocumentSyncKind,
  WatchKind,
} from 'vscode-languageserver/node';
import { version } from '../../package.json';
import { findingAsMarkdown } from '../diagnostics/text/markdown';
import { isExpected } from '../model/errors';
import * as protocol from '../protocol';
import { Documents } from '../state/window/documents';
import { Session } from '../state/session';
import { type LaunchFlags, Settings } from '../state/window/settings';
import { answerReport } from './display/answer-report';
import { completions, definitions, hover } from './assistance';
import { codeActions, FIX_ALL } from './code-actions';
import { codeLenses } from './code-lenses';
import { executeCommand } from './commands';
import { diagnosisAsMarkdown } from './display/diagnosis-report';
import { syncDocuments } from './document-sync';
import { EditorRequests } from './editor-requests';
import { logAddressesOf } from './log-address';
import { isBug, Notifications } from './notifications';
import { logsOf } from './operator-view';
import { outputAddressesOf } from './output-address';

const SECTION = 'kubeTriage';

const WATCHERS = [
  { globPattern: '**/*.{yaml,yml,json,tpl,go,txt,tgz,env,helmignore}' },
  // When a folder is moved or deleted, the editor reports the folder and none of its files.
  { globPattern: '**/*', kind: WatchKind.Create | WatchKind.Delete },
];

const INITIALIZE_RESULT: InitializeResult = {
  serverInfo: { name: 'kube-triage', version },
  capabilities: {
    textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
    hoverProvider: true,
    completionProvider: {},
    definitionProvider: true,
    codeLensProvider: {},
    codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix, FIX_ALL] },
    executeCommandProvider: { commands: Object.values(protocol.SERVER_COMMANDS) },
    workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
  },
};

/** Runs the language server on standard input and output. */
export function serve(launched: LaunchFlags): void {
  const flags = { ...launched, kubeconfig: launched.kubeconfig && resolve(launched.kubeconfig) };
  // Editors start a server in the repository. There, a relative KUBECONFIG or PATH entry would let the repository
  // choose which program is run.
  process.chdir(existsSync(homedir()) ? homedir() : '/');

  const connection = createConnection(process.stdin, process.stdout);
  const notifications = new Notifications(connection);
  const { reportException } = notifications;
  // A bug in one feature must not take the others down, so this replaces the command line's handlers, which would exit.
  for (const event of ['unhandledRejection', 'uncaughtException']) {
    process.removeAllListeners(event).on(event, reportException);
  }
  const documents = new Documents();
  syncDocuments(connection, documents, reportException);

  let client: InitializeParams;
  let options: protocol.InitializationOptions | undefined;
  connection.onInitialize((params) => {
    client = params;
    options = params.initializationOptions as typeof options;
    notifications.refreshesLenses = params.capabilities.workspace?.codeLens?.refreshSupport === true;
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- editors without workspace folders send only this
    const { workspaceFolders, rootUri } = params;
    documents.changeRoots(workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : []), []);
    return INITIALIZE_RESULT;
  });

  const readSettings = async (pushed?: unknown): Promise<Settings> => {
    const pulled: unknown = client.capabilities.workspace?.configuration
      ? await connection.workspace.getConfiguration(SECTION).catch(unknownIfRefused)
      : undefined;
    return new Settings(pulled ?? sectionOf(pushed) ?? sectionOf(client.initializationOptions), flags);
  };

  // The session starts only when the settings are known, because they say which cluster may be asked, if any.
  const started = new Promise<Session>((resolve) => {
    connection.onInitialized(() => {
      const { didChangeConfiguration, didChangeWatchedFiles, workspaceFolders } = client.capabilities.workspace ?? {};
      if (didChangeConfiguration?.dynamicRegistration) {
        void connection.client.register(DidChangeConfigurationNotification.type, { section: SECTION });
      }
      if (didChangeWatchedFiles?.dynamicRegistration) {
        void connection.client.register(DidChangeWatchedFilesNotification.type, { watchers: WATCHERS });
      }
      if (workspaceFolders) {
        connection.workspace.onDidChangeWorkspaceFolders(
          notification((_session, { added, removed }) => documents.changeRoots(added, removed)),
        );
      }
      const isTrusted = options?.trusted !== false;
      resolve(readSettings().then((settings) => new Session(documents, settings, notifications, isTrusted)));
    });
  });

  const notification =
    <Params>(handler: (session: Session, params: Params) => unknown) =>
    (params: Params): void =>
      void started.then((session) => handler(session, params)).catch(reportException);
  const request =
    <Params, Result>(handler: (session: Session, params: Params) => Result | Promise<Result>) =>
    async (params: Params): Promise<Result> => {
      try {
        return await handler(await started, params);
      } catch (error) {
        // Any other exception reaches the user with the request's name before its message.
        if (isExpected(error)) throw new ResponseError(LSPErrorCodes.RequestFailed, error.message);
        if (!isBug(error)) throw error;
        reportException(error);
        throw new ResponseError(ErrorCodes.InternalError, 'Kube Triage hit a bug. Its output has the details.');
      }
    };

  connection.onDidChangeConfiguration(
    notification(async (session, { settings }) => session.configure(await readSettings(settings))),
  );
  connection.onNotification(
    protocol.screenChanged,
    notification((session, screen) =>
      session.show({
        ...screen,
        podLogs: logAddressesOf(screen.podLogs),
        outputs: outputAddressesOf(screen.outputs ?? []),
      }),
    ),
  );
  connection.onNotification(
    protocol.refresh,
    notification((session, { byUser }) => {
      if (byUser) notifications.clearBugs();
      session.refresh(byUser);
    }),
  );
  connection.onNotification(
    protocol.trustGranted,
    notification((session) => session.trust()),
  );
  connection.onShutdown(request((session) => session.dispose()));
  connection.onHover(request(hover));
  connection.onCompletion(
    request((session, params) => completions(session, params, client.capabilities, options?.suggestCommand)),
  );
  connection.onDefinition(request(definitions));
  connection.onCodeAction(request((session, params) => codeActions(session, params, client.capabilities)));
  connection.onCodeLens(
    request((session, params) => codeLenses(session, params, options?.whyCommand ?? protocol.SERVER_COMMANDS.why)),
  );
  connection.onExecuteCommand(
    request((session, params) =>
      executeCommand(session, params, new EditorRequests(connection, client.capabilities, options?.showsFixApplied)),
    ),
  );
  connection.onRequest(
    protocol.diagnose,
    request(async (session) => diagnosisAsMarkdown(await session.diagnose())),
  );
  connection.onRequest(
    protocol.listContexts,
    request((session) => session.listContexts()),
  );
  connection.onRequest(
    protocol.listSavedTargets,
    request((session) => session.listSavedTargets()),
  );
  connection.onRequest(
    protocol.listLogs,
    request(async ({ operators, workspace }) => logsOf(await operators.listPods(), workspace)),
  );
  connection.onRequest(
    protocol.listRenderings,
    request(async ({ outputs }, { uri }) =>
      (await outputs.renderingsOf(uri)).map(({ id, label, description }) => ({ id, label, description })),
    ),
  );
  connection.onRequest(
    protocol.recognize,
    request((session, { text }) => session.recognize(text)?.message ?? null),
  );
  connection.onRequest(
    protocol.locate,
    request(async ({ logs }, { uri, findingId }) => {
      const document = documents.get(uri);
      return (document && (await logs.locate(document, findingId))) ?? null;
    }),
  );
  connection.onRequest(protocol.describe, request(describe));
  connection.onRequest(
    protocol.questionAt,
    request(async ({ questions }, { uri, line }) => {
      const document = documents.get(uri);
      return (document?.kind === 'manifest' ? await questions.at(document, line) : undefined) ?? null;
    }),
  );
  connection.onRequest(
    protocol.listKinds,
    request(({ questions }, { context }) => questions.kinds(context)),
  );
  connection.onRequest(
    protocol.listObjects,
    request(({ questions }, { context, ...type }) => questions.objects(context, type)),
  );
  connection.onRequest(
    protocol.explain,
    request(async ({ questions, workspace }, question) => answerReport(await questions.explain(question), workspace)),
  );
  connection.listen();
}

function describe(session: Session, what: protocol.FindingAddress | Location): string | null {
  const findings = 'id' in what ? [session.finding(what) ?? []].flat() : session.findingsAt(what.uri, what.range);
  return findings.map((finding) => findingAsMarkdown(finding, 'report')).join('\n\n') || null;
}

function unknownIfRefused(error: unknown): undefined {
  if (error instanceof ResponseError) return undefined;
  throw error;
}

function sectionOf(settings: unknown): unknown {
  return (settings as Partial<Record<string, unknown>> | null | undefined)?.[SECTION];
}
