import type { Format } from '../report/report';

export interface ClusterFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
  readonly offline?: boolean;
}

export interface ReportFlags {
  readonly format: Format;
}

export interface GrantFlags {
  readonly workspace: string;
  readonly fix?: boolean;
  readonly grant?: readonly string[];
  /** False with `--no-render`. */
  readonly render: boolean;
}
