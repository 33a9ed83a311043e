import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { OperatorSearch } from '../../jobs/operators/report';
import type { Finding } from '../../model/finding';
import { type Levels, withLevels } from '../../model/findings/levels';
import { matcherOf } from '../../sources/files/globs';

const DEFAULT_TAIL_LINES = 2000;
const MAX_TAIL_LINES = 10_000;

/** What `kube-triage lsp` was started with. A flag wins over a setting. */
export interface LaunchFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
  readonly offline?: boolean;
}

/** The `kubeTriage` settings. Users type them by hand, so a value of the wrong type counts as unset. */
export class Settings {
  readonly cluster: LaunchFlags & { readonly offline: boolean };
  readonly serverDryRun: boolean;
  readonly render: boolean;
  readonly liveStatus: boolean;
  readonly operators: OperatorSearch;
  /** Both take a file's path relative to its workspace folder. */
  readonly isExcluded: (path: string) => boolean;
  readonly isPartial: (path: string) => boolean;
  readonly levels: Levels;
  /** What manifests are checked against in place of a context. The snapshot's path starts at the workspace folder. */
  readonly kubernetesVersion: string | undefined;
  readonly snapshot: string | undefined;
  private readonly contexts: readonly (readonly [(path: string) => boolean, string])[];

  constructor(section: unknown, flags: LaunchFlags) {
    const raw = recordOf(section);
    const kubeconfig = textOf(raw.kubeconfig)?.replace(/^~[/\\]/, '');
    this.cluster = {
      kubeconfig: flags.kubeconfig ?? (kubeconfig && resolve(homedir(), kubeconfig)),
      context: flags.context ?? textOf(raw.context),
      namespace: flags.namespace,
      offline: flags.offline ?? raw.offline === true,
    };
    const saved = flags.context === undefined ? raw : {};
    this.kubernetesVersion = textOf(saved.kubernetesVersion);
    this.snapshot = textOf(saved.snapshot);
    this.serverDryRun = raw.serverDryRun === true;
    this.render = raw.render !== false;
    this.liveStatus = raw.liveStatus !== false;
    const { tailLines } = recordOf(raw.logs);
    this.operators = {
      namespaces: flags.namespace === undefined ? textsOf(raw.namespaces) : [flags.namespace],
      selectors: textsOf(recordOf(raw.operators).selectors),
      tailLines:
        typeof tailLines === 'number' && tailLines >= 1
          ? Math.min(Math.floor(tailLines), MAX_TAIL_LINES)
          : DEFAULT_TAIL_LINES,
    };
    this.isExcluded = matcherOf(textsOf(raw.exclude));
    this.isPartial = matcherOf(textsOf(raw.partial));
    this.contexts = Object.entries(recordOf(raw.contexts)).flatMap(([glob, context]) =>
      textsOf([context]).map((name) => [matcherOf(textsOf([glob])), name] as const),
    );
    this.levels = new Map(Object.entries(recordOf(raw.severity)));
  }

  /** A context's name or `offline`, from the first glob that matches. */
  contextOf(path: string): string | undefined {
    return this.contexts.find(([matches]) => matches(path))?.[1];
  }

  /** The findings at the levels that the user chose, less those turned off. */
  applySeverities<T extends Finding>(findings: readonly T[]): T[] {
    return withLevels(findings, this.levels);
  }
}

function recordOf(value: unknown): Partial<Record<string, unknown>> {
  return typeof value === 'object' && value !== null ? value : {};
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

function textsOf(value: unknown): string[] {
  return Array.isArray(value) ? value.flatMap((item) => textOf(item) ?? []) : [];
}
