import { NotificationType, type Range, RequestType, RequestType0 } from 'vscode-languageserver-protocol';
import type { PodLog } from './jobs/operators/report';
import type { Severity } from './model/finding';

// Documents that the editor makes up. It syncs them like any other, so they share the hover and the fixes of a saved log.
export const POD_LOG_SCHEME = 'kube-triage-log';
export const PASTED_LOG_SCHEME = 'kube-triage-text';
export const LOG_LANGUAGE = 'kube-log';

/** A pod's log, as the query of its URI holds it. */
export interface LogAddress extends PodLog {
  readonly context: string;
}

/** What the user has on screen. The server streams nothing else. */
export interface Screen {
  readonly activeDocument?: string;
  readonly operatorsVisible: boolean;
  /** The URIs of the pod logs in open tabs. */
  readonly podLogs: readonly string[];
}

export interface Status {
  readonly state: 'connecting' | 'connected' | 'offline' | 'no-kubeconfig' | 'failed';
  /** The context and its state, in a few words. */
  readonly label: string;
  /** Markdown. */
  readonly tooltip: string;
}

export interface OperatorView {
  readonly state: 'loading' | 'offline' | 'no-kubeconfig' | 'failed' | 'ready';
  readonly context?: string;
  /** Plain text above the rows. */
  readonly message?: string;
  readonly rows: readonly Row[];
  readonly errorCount: number;
}

export interface Row {
  /** Unique among its siblings, and the same in the next update. */
  readonly id: string;
  readonly kind: 'namespace' | 'workload' | 'pod' | 'finding' | 'fix' | 'place' | 'cluster' | 'note';
  readonly label: string;
  readonly description?: string;
  /** Markdown. */
  readonly tooltip?: string;
  /** The worst at or below the row. */
  readonly health?: Severity | 'healthy' | 'unknown';
  readonly children?: readonly Row[];
  /** A pod's logs, or the one that a finding was read in. */
  readonly logs?: readonly LogAddress[];
  readonly subject?: Subject;
  /** Titles for the `applyFix` command. */
  readonly fixes?: readonly string[];
  readonly place?: { readonly uri: string; readonly range: Range };
}

/** Names a finding: of an open log, of a pod in the tree, or else of the last diagnosis. */
export interface Subject {
  readonly key: string;
  readonly document?: string;
  readonly pod?: PodAddress;
}

export interface PodAddress {
  readonly context: string;
  readonly namespace: string;
  readonly name: string;
}

export interface ContextChoice {
  readonly name: string;
  readonly server?: string;
  readonly current: boolean;
}

/** For `workspace/executeCommand`, in any editor. */
export const SERVER_COMMANDS = {
  /** Takes a `Subject` and the title of one of its fixes. */
  applyFix: 'kubeTriage.server.applyFix',
  /** Takes an LSP `Location`. */
  showPlace: 'kubeTriage.server.showPlace',
  checkWorkspace: 'kubeTriage.server.checkWorkspace',
  fixWorkspace: 'kubeTriage.server.fixWorkspace',
} as const;

// From the editor.
export const screenChanged = new NotificationType<Screen>('kubeTriage/screenChanged');
export const refresh = new NotificationType<{ readonly byUser: boolean }>('kubeTriage/refresh');
/** Resolves to the report, in Markdown. */
export const diagnose = new RequestType0<string, void>('kubeTriage/diagnose');
export const listContexts = new RequestType0<readonly ContextChoice[], void>('kubeTriage/listContexts');
export const listLogs = new RequestType0<readonly LogAddress[], void>('kubeTriage/listLogs');
/** Resolves to a one-line label, if the text holds an error of a known class. */
export const recognize = new RequestType<{ readonly text: string }, string | null, void>('kubeTriage/recognize');
/** Where a log shows the finding with this key or, with no key, its worst. */
export const locate = new RequestType<{ readonly uri: string; readonly key?: string }, Range | null, void>(
  'kubeTriage/locate',
);
/** Resolves to Markdown for a bug report: of one finding, or of those at a place in a document. */
export const describe = new RequestType<Subject | { readonly uri: string; readonly range: Range }, string | null, void>(
  'kubeTriage/describe',
);

// From the server.
export const statusChanged = new NotificationType<Status>('kubeTriage/statusChanged');
export const operatorsChanged = new NotificationType<OperatorView>('kubeTriage/operatorsChanged');
export const logGrew = new NotificationType<{ readonly uri: string; readonly text: string; readonly reset: boolean }>(
  'kubeTriage/logGrew',
);

const MAX_LOG_LENGTH = 2_000_000;

/** What a pod's log holds after `logGrew`. Past its limit, it loses its older half. */
export function grownLog(log: string, text: string): string {
  const grown = log + text;
  return grown.length <= MAX_LOG_LENGTH
    ? grown
    : grown.slice(grown.indexOf('\n', grown.length - MAX_LOG_LENGTH / 2) + 1);
}

/** VS Code makes `[label](command:…)` a link even in a notification or a view's message. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', '] (');
}
