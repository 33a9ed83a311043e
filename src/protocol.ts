import { NotificationType, type Range, RequestType, RequestType0 } from 'vscode-languageserver-protocol';
import type { SubjectList } from './jobs/subjects/subject-job';
import type { Fix, Severity } from './model/finding';
import type { ApplyStep } from './state/apply-step';
import type { FindingAddress, Question } from './state/window/findings';
import type { LogAddress } from './state/followed-logs';
import type { KindList } from './state/questions';
import type { OutputAddress } from './state/rendered-outputs';

export type { ApplyStep, FindingAddress, LogAddress, OutputAddress, Question };

// The editor sends these virtual documents to the server like any other, so they get the hover and fixes of a saved
// log. The query of a pod log's URI holds its `LogAddress`.
export const POD_LOG_SCHEME = 'kube-triage-log';
export const PASTED_LOG_SCHEME = 'kube-triage-text';
export const LOG_LANGUAGE = 'kube-log';
/** The server is not sent these documents, so they are not checked. A URI's query holds its `OutputAddress`. */
export const OUTPUT_SCHEME = 'kube-triage-rendered';

export interface InitializationOptions {
  /** While it is false, nothing is rendered. */
  readonly trusted?: boolean;
  /** The editor's own command for a `Question`, which a CodeLens then runs in place of the server's. */
  readonly whyCommand?: string;
  /** The editor's own command that opens the completion list, run after a field whose value has choices. */
  readonly suggestCommand?: string;
  /** The editor shows `fixApplied`. Any other is sent its text as a message. */
  readonly showsFixApplied?: boolean;
}

/** What the user has on screen. The server streams nothing else. */
export interface Screen {
  readonly activeDocument?: string;
  readonly operatorsVisible: boolean;
  /** The URIs of the pod logs in open tabs. */
  readonly podLogs: readonly string[];
  /** The URIs of the rendered outputs in open tabs. */
  readonly outputs?: readonly string[];
}

export interface Status {
  /** `saved`: manifests are checked against a release or a snapshot. `unusable`: that cannot be had. */
  readonly state: 'connecting' | 'connected' | 'offline' | 'saved' | 'unusable' | 'no-kubeconfig' | 'failed' | 'bug';
  /** The context and its state, in a few words. */
  readonly label: string;
  /** Markdown. */
  readonly tooltip: string;
}

export interface OperatorView {
  readonly state: 'loading' | 'offline' | 'no-kubeconfig' | 'failed' | 'bug' | 'ready';
  readonly context?: string;
  /** Plain text above the rows. */
  readonly message?: string;
  readonly rows: readonly Row[];
  /** Of the operators' pods and resources, stale ones included. */
  readonly errorCount: number;
  /** The rows are as they were last read, and may no longer hold. */
  readonly isStale?: boolean;
}

export interface Row {
  /** Unique among its siblings, and the same in the next update. */
  readonly id: string;
  readonly kind:
    'group' | 'namespace' | 'workload' | 'pod' | 'kind' | 'resource' | 'finding' | 'fix' | 'place' | 'cluster' | 'note';
  readonly label: string;
  readonly description?: string;
  /** Markdown. */
  readonly tooltip?: string;
  /** The worst of the row and the rows below it. It is `unknown` while loading, and `unread` if reading failed. */
  readonly health?: Severity | 'healthy' | 'resolved' | 'unknown' | 'unread';
  /** It and the rows below it are as they were last read. */
  readonly isStale?: boolean;
  /** The object that a pod's or a resource's row stands for. */
  readonly subject?: {
    readonly apiVersion: string;
    readonly kind: string;
    readonly namespace?: string;
    readonly name: string;
  };
  readonly children?: readonly Row[];
  /** A pod's logs, or the one that a finding was read in. */
  readonly logs?: readonly LogAddress[];
  /** The finding that the row shows, or that its fix belongs to. */
  readonly finding?: FindingAddress;
  readonly fixes?: readonly FixChoice[];
  readonly place?: { readonly uri: string; readonly range: Range };
}

export type FixChoice = Pick<Fix, 'id' | 'title'>;

export interface ContextChoice {
  readonly name: string;
  readonly server?: string;
  readonly current: boolean;
}

export interface RenderingChoice {
  readonly id: string;
  readonly label: string;
  readonly description: string;
}

export interface AnswerReport {
  readonly title: string;
  /** Each of its links runs `FOLLOW_LINK`, with an index into `links`. */
  readonly markdown: string;
  readonly links: readonly AnswerLink[];
}

export type AnswerLink =
  | { readonly place: NonNullable<Row['place']> }
  | { readonly log: LogAddress; readonly findingId?: string }
  | { readonly finding: FindingAddress; readonly fixId: string }
  | { readonly question: Question }
  /** Has the user pick an object of this context. */
  | { readonly pickIn: string };

export const FOLLOW_LINK = 'kubeTriage.followLink';

/** For `workspace/executeCommand`, in any editor. */
export const SERVER_COMMANDS = {
  /** Takes a `FindingAddress` and the id of one of that finding's fixes. */
  applyFix: 'kubeTriage.server.applyFix',
  /** Takes an LSP `Location`. */
  showPlace: 'kubeTriage.server.showPlace',
  /** Takes a `Question`, and shows the root cause as a message. */
  why: 'kubeTriage.server.why',
  checkWorkspace: 'kubeTriage.server.checkWorkspace',
  fixWorkspace: 'kubeTriage.server.fixWorkspace',
} as const;

// From the editor.
export const screenChanged = new NotificationType<Screen>('kubeTriage/screenChanged');
export const trustGranted = new NotificationType<object>('kubeTriage/trustGranted');
export const refresh = new NotificationType<{ readonly byUser: boolean }>('kubeTriage/refresh');
/** Resolves to the report, in Markdown. */
export const diagnose = new RequestType0<string, void>('kubeTriage/diagnose');
export const listContexts = new RequestType0<readonly ContextChoice[], void>('kubeTriage/listContexts');
/** The bundled releases, the newest first, and the paths of the workspace's snapshots. */
export const listSavedTargets = new RequestType0<Readonly<Record<'releases' | 'snapshots', readonly string[]>>, void>(
  'kubeTriage/listSavedTargets',
);
export const listLogs = new RequestType0<readonly LogAddress[], void>('kubeTriage/listLogs');
/** The renderings that a file takes part in. */
export const listRenderings = new RequestType<{ readonly uri: string }, readonly RenderingChoice[], void>(
  'kubeTriage/listRenderings',
);
/** Resolves to a one-line label, if the text holds an error of a known class. */
export const recognize = new RequestType<{ readonly text: string }, string | null, void>('kubeTriage/recognize');
/** Where a log shows the finding with this id or, with no id, its worst finding. */
export const locate = new RequestType<{ readonly uri: string; readonly findingId?: string }, Range | null, void>(
  'kubeTriage/locate',
);
/** Resolves to Markdown for a bug report: of one finding, or of those at a place in a document. */
export const describe = new RequestType<
  FindingAddress | { readonly uri: string; readonly range: Range },
  string | null,
  void
>('kubeTriage/describe');
/** Resolves to null unless it is certain which object of the cluster is made of that line. */
export const questionAt = new RequestType<{ readonly uri: string; readonly line: number }, Question | null, void>(
  'kubeTriage/questionAt',
);
/** Without a context, those of the context that the active document uses. */
export const listKinds = new RequestType<{ readonly context?: string }, KindList, void>('kubeTriage/listKinds');
export const listObjects = new RequestType<
  { readonly context: string; readonly apiVersion?: string; readonly kind: string },
  SubjectList,
  void
>('kubeTriage/listObjects');
export const explain = new RequestType<Question, AnswerReport, void>('kubeTriage/explain');

// From the server.
export const statusChanged = new NotificationType<Status>('kubeTriage/statusChanged');
export const operatorsChanged = new NotificationType<OperatorView>('kubeTriage/operatorsChanged');
/** A fix for a fault on a cluster has edited these documents. */
export const fixApplied = new NotificationType<ApplyStep & { readonly uris: readonly string[] }>(
  'kubeTriage/fixApplied',
);
export const logGrew = new NotificationType<{ readonly uri: string; readonly text: string; readonly reset: boolean }>(
  'kubeTriage/logGrew',
);
export const outputChanged = new NotificationType<{ readonly uri: string; readonly text: string }>(
  'kubeTriage/outputChanged',
);

const MAX_LOG_LENGTH = 2_000_000;

/** What a pod's log holds after `logGrew`. A log that passes the length limit loses its older half. */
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
