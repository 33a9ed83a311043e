import type { ClusterFlags } from '../commands/flags';
import type { RenderingFlags } from './rendering-flags';

export interface CheckFlags extends ClusterFlags, RenderingFlags {
  readonly fix?: boolean;
  readonly serverDryRun?: boolean;
  readonly workspace?: string;
  readonly kubernetesVersion?: string;
  readonly snapshot?: string;
  readonly exclude?: readonly string[];
  readonly failOn?: 'error' | 'warning';
  readonly baseline?: string;
  readonly writeBaseline?: string;
  readonly strict?: boolean;
}
