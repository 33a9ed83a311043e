import { homedir } from 'node:os';
import { commands, type Disposable, EventEmitter, workspace } from 'vscode';
import {
  LanguageClient,
  type NotificationType,
  ResponseError,
  RevealOutputChannelOn,
  State,
  TransportKind,
} from 'vscode-languageclient/node';
import { type InitializationOptions, LOG_LANGUAGE, PASTED_LOG_SCHEME, POD_LOG_SCHEME } from '../../protocol';
import { linkToPreview } from './code-links';

export const USER_SCHEMES = ['file', 'untitled'];
export const MANIFEST_LANGUAGES = ['yaml', 'helm', 'json'];
export const LOG_LANGUAGES = ['log', LOG_LANGUAGE];

const DOCUMENTS = [
  ...USER_SCHEMES.flatMap((scheme) =>
    [...MANIFEST_LANGUAGES, ...LOG_LANGUAGES].map((language) => ({ scheme, language })),
  ),
  // VS Code takes a rotated log for plain text.
  { scheme: 'file', pattern: '**/*.log.[0-9]*' },
  // A fix may edit RBAC markers and chart helpers, so it has to see their unsaved text.
  { scheme: 'file', pattern: '**/*.{go,tpl}' },
  { scheme: POD_LOG_SCHEME },
  { scheme: PASTED_LOG_SCHEME },
];

/** The language server, which has no process until something needs it. */
export class LanguageServer {
  private readonly client: LanguageClient;
  private readonly starts = new EventEmitter<void>();
  /** Also fires on the restart after a crash, when the server has to be told everything again. */
  readonly onDidStart = this.starts.event;
  private readonly stops = new EventEmitter<void>();
  /** The server's last status and rows are now stale. The client restarts the server, unless it keeps crashing. */
  readonly onDidStop = this.stops.event;

  constructor(module: string) {
    this.client = new LanguageClient(
      'kubeTriage',
      'Kube Triage',
      { module, transport: TransportKind.stdio, options: { cwd: homedir() } },
      {
        documentSelector: DOCUMENTS,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: {
          handleDiagnostics: (uri, diagnostics, next) => {
            diagnostics.forEach(linkToPreview);
            next(uri, diagnostics);
          },
        },
        initializationOptions: (): InitializationOptions => ({
          trusted: workspace.isTrusted,
          whyCommand: 'kubeTriage.why',
          suggestCommand: 'editor.action.triggerSuggest',
          showsFixApplied: true,
        }),
      },
    );
    this.client.onDidChangeState(({ newState }) => {
      // Keeps the editor's context menu as it is in a workspace without manifests.
      void commands.executeCommand('setContext', 'kubeTriage.isRunning', newState === State.Running);
      if (newState === State.Running) this.starts.fire();
      if (newState === State.Stopped) this.stops.fire();
    });
  }

  get running(): boolean {
    return this.client.isRunning();
  }

  async start(): Promise<LanguageClient> {
    await this.client.start();
    return this.client;
  }

  on<Params>(type: NotificationType<Params>, handler: (params: Params) => void): Disposable {
    return this.client.onNotification(type, handler as never);
  }

  /** Does nothing while the server is not running, since a notification is no reason to start it. */
  notify<Params>(type: NotificationType<Params>, params: Params): void {
    if (this.running) void this.client.sendNotification(type.method, params);
  }

  showOutput(): void {
    this.client.outputChannel.show();
  }

  /** Writes the stack trace to the output channel. The server logs its own failures, so those are left out. */
  logFailure(message: string, error: unknown): void {
    if (!(error instanceof ResponseError)) this.client.error(message, error, false);
  }

  async stop(): Promise<void> {
    if (this.running) await this.client.stop();
  }
}
