import { type ChildProcess, spawn } from 'node:child_process';
import { EventEmitter, on, once } from 'node:events';
import { pathToFileURL } from 'node:url';
import {
  createMessageConnection,
  type Diagnostic,
  type MessageConnection,
  type PublishDiagnosticsParams,
  type Range,
} from 'vscode-languageserver-protocol/node';

export interface ClientOptions {
  /** Arguments for Node. */
  readonly args: readonly string[];
  readonly root: string;
  readonly env?: NodeJS.ProcessEnv;
  /** By section. */
  readonly settings?: Record<string, unknown>;
  readonly initializationOptions?: unknown;
  /** In place of the bare editor's, by section. */
  readonly capabilities?: object;
}

const CAPABILITIES = {
  workspace: { configuration: true, applyEdit: true, workspaceFolders: true, codeLens: { refreshSupport: true } },
  window: { workDoneProgress: true, showDocument: { support: true } },
};

/** A bare editor: it speaks LSP to a server process, over standard input and output. */
export class LanguageClient {
  readonly process: ChildProcess;
  readonly connection: MessageConnection;
  /** The latest for each URI. */
  readonly diagnostics = new Map<string, PublishDiagnosticsParams>();
  private readonly published = new EventEmitter();
  private readonly versions = new Map<string, number>();
  private settings: Record<string, unknown>;

  private constructor({ args, root, env, settings = {} }: ClientOptions) {
    this.settings = settings;
    const child = (this.process = spawn(process.execPath, args, {
      cwd: root,
      env,
      stdio: ['pipe', 'pipe', 'inherit'],
    }));
    this.connection = createMessageConnection(child.stdout, child.stdin);
    this.connection.onRequest(() => null);
    this.connection.onRequest('workspace/configuration', ({ items }: { items: { section: string }[] }) =>
      items.map(({ section }) => this.settings[section] ?? null),
    );
    this.connection.onNotification('textDocument/publishDiagnostics', (params: PublishDiagnosticsParams) => {
      this.diagnostics.set(params.uri, params);
      this.published.emit(params.uri, params.diagnostics);
    });
    this.connection.listen();
  }

  /** `prepare` registers handlers before the server can send anything. */
  static async start(
    options: ClientOptions,
    prepare?: (connection: MessageConnection) => void,
  ): Promise<LanguageClient> {
    const client = new LanguageClient(options);
    prepare?.(client.connection);
    const rootUri = pathToFileURL(options.root).href;
    const workspaceFolders = [{ uri: rootUri, name: 'root' }];
    await client.connection.sendRequest('initialize', {
      processId: process.pid,
      rootUri,
      workspaceFolders,
      capabilities: { ...CAPABILITIES, ...options.capabilities },
      initializationOptions: options.initializationOptions,
    });
    await client.connection.sendNotification('initialized', {});
    return client;
  }

  open(uri: string, languageId: string, text: string): Promise<void> {
    this.versions.set(uri, 1);
    return this.connection.sendNotification('textDocument/didOpen', {
      textDocument: { uri, languageId, version: 1, text },
    });
  }

  /** Without a range, the text replaces the whole document. */
  change(uri: string, text: string, range?: Range): Promise<void> {
    const version = (this.versions.get(uri) ?? 0) + 1;
    this.versions.set(uri, version);
    return this.connection.sendNotification('textDocument/didChange', {
      textDocument: { uri, version },
      contentChanges: [{ range, text }],
    });
  }

  configure(settings: Record<string, unknown>): Promise<void> {
    this.settings = settings;
    return this.connection.sendNotification('workspace/didChangeConfiguration', { settings });
  }

  /** The next diagnostics for the URI that satisfy `wanted`. Call it before the action that brings them. */
  async nextDiagnostics(
    uri: string,
    wanted: (diagnostics: Diagnostic[]) => boolean = () => true,
  ): Promise<Diagnostic[]> {
    for await (const event of on(this.published, uri, { signal: AbortSignal.timeout(60_000) })) {
      const [diagnostics] = event as [Diagnostic[]];
      if (wanted(diagnostics)) return diagnostics;
    }
    throw new Error(`No diagnostics came for ${uri}.`);
  }

  /** Resolves to the server's exit status. */
  async stop(): Promise<number | null> {
    const exited = once(this.process, 'exit');
    await this.connection.sendRequest('shutdown');
    await this.connection.sendNotification('exit');
    const [status] = (await exited) as [number | null];
    this.connection.dispose();
    return status;
  }
}
