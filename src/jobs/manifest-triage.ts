import type { Workspace } from '../sources/workspace';
import { ManifestJob } from './check/check-job';
import type { RenderJob } from './check/renderings/render-job';
import { type TargetOptions, OpenTarget } from './open-target';

export interface TriageOptions extends TargetOptions {
  /** The instance that judges a file, where the settings give it a release or a snapshot. */
  readonly savedTargetOf?: (uri: string) => ManifestTriage | undefined;
}

/** A target with the job that answers "will this deploy?". */
export class ManifestTriage extends OpenTarget {
  readonly manifests: ManifestJob;

  constructor(options: TriageOptions, workspace: Workspace) {
    super(options, workspace);
    const { connection, catalog } = this;
    const { signal } = this.lifetime;
    const defaultNamespace = options.namespace
      ? ({ name: options.namespace, certainty: 'named' } as const)
      : ({ name: this.status.namespace ?? 'default', certainty: 'context' } as const);
    const jobOf = (uri: string): RenderJob | undefined => options.savedTargetOf?.(uri)?.manifests.renderings;
    this.manifests = new ManifestJob({ connection, catalog, workspace, defaultNamespace, signal, jobOf });
  }
}
