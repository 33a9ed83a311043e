import { inspect } from 'node:util';
import { CodeLensRefreshRequest, type Connection, ResponseError } from 'vscode-languageserver';
import { isExpected } from '../model/errors';
import { logGrew, operatorsChanged, outputChanged, type Status, statusChanged } from '../protocol';
import type { SessionListener } from '../state/session';
import { diagnosticOf } from './display/diagnostic';
import { operatorViewOf } from './operator-view';
import { statusOf, withBug } from './display/status';

/** A `ResponseError` is the editor's refusal of something that the server asked for. */
export function isBug(error: unknown): boolean {
  return !isExpected(error) && !(error instanceof ResponseError);
}

/** Sends a session's events to the editor. It remembers what it last sent, so that it can skip a repeat. */
export class Notifications implements SessionListener {
  /** An editor that cannot be told to ask for lenses again gets new ones when it next asks. */
  refreshesLenses = false;
  private readonly sent = new Map<string, string>();
  private status: Status | undefined;
  /** The tops of the stack traces that were logged. A bug that comes with every keystroke is logged once. */
  private readonly bugs = new Set<string>();

  constructor(private readonly connection: Connection) {}

  readonly findingsChanged: SessionListener['findingsChanged'] = (uri, findings, version) => {
    const params = { uri, version, diagnostics: findings.map(diagnosticOf) };
    // Nothing is remembered of a file that is not open.
    if (version === undefined) this.sent.delete(uri);
    if (version === undefined || this.isNew(uri, params)) void this.connection.sendDiagnostics(params);
  };

  readonly statusChanged: SessionListener['statusChanged'] = (status) => {
    this.status = statusOf(status);
    this.sendStatus();
  };

  readonly operatorsChanged: SessionListener['operatorsChanged'] = (snapshot, workspace) => {
    const view = operatorViewOf(snapshot, workspace);
    if (this.isNew(operatorsChanged.method, view)) void this.connection.sendNotification(operatorsChanged, view);
  };

  readonly logGrew: SessionListener['logGrew'] = (growth) => this.connection.sendNotification(logGrew, growth);

  readonly outputChanged: SessionListener['outputChanged'] = (output) =>
    void this.connection.sendNotification(outputChanged, output);

  readonly liveStatesChanged = (): void => {
    if (this.refreshesLenses) void this.connection.sendRequest(CodeLensRefreshRequest.type);
  };

  /** Logs an exception that nothing else handled. A bug also shows in the status, until `clearBugs`. */
  readonly reportException = (error: unknown): void => {
    // Not `inspect` for an error: its other properties may hold a request's headers.
    const trace = error instanceof Error ? (error.stack ?? error.message) : inspect(error);
    if (!isBug(error)) this.connection.console.error(trace);
    // The outer frames differ with the turn of the event loop in which the same bug is met.
    const place = trace.split('\n', 3).join('\n');
    if (!isBug(error) || this.bugs.has(place)) return;
    this.bugs.add(place);
    this.connection.console.error(`Kube Triage hit a bug.\n${trace}`);
    this.sendStatus();
  };

  clearBugs(): void {
    this.bugs.clear();
    this.sendStatus();
  }

  private sendStatus(): void {
    const status = this.bugs.size > 0 ? withBug(this.status) : this.status;
    if (status && this.isNew(statusChanged.method, status))
      void this.connection.sendNotification(statusChanged, status);
  }

  private isNew(topic: string, params: object): boolean {
    const [before, now] = [this.sent.get(topic), JSON.stringify(params)];
    this.sent.set(topic, now);
    return now !== before;
  }
}
