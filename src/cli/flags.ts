export interface ClusterFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
  readonly offline?: boolean;
}

export interface ReportFlags {
  readonly format: 'text' | 'json' | 'sarif';
}

export interface GrantFlags {
  readonly workspace: string;
  readonly fix?: boolean;
  readonly grant?: readonly string[];
}
