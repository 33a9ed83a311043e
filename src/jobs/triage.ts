import type { Workspace } from '../sources/workspace';
import { ManifestJob } from './check/check-job';
import type { RenderJob } from './check/renderings/render-job';
import { type ClusterOptions, ClusterTriage } from './cluster-triage';
import { SubjectJob } from './subjects/subject-job';
import { ValuesJob } from './values/values-job';

export interface TriageOptions extends ClusterOptions {
  /** The instance that judges a file, where the settings give it a release or a snapshot. */
  readonly savedTargetOf?: (uri: string) => Triage | undefined;
}

/** Every job of one target. Those about manifests stand apart, so that a command without them need not load the rules. */
export class Triage extends ClusterTriage {
  readonly manifests: ManifestJob;
  readonly values: ValuesJob;
  /** Absent where there is no cluster to ask. */
  readonly subjects: SubjectJob | undefined;

  constructor(options: TriageOptions, workspace: Workspace) {
    super(options, workspace);
    const { connection, catalog } = this;
    const { signal } = this.lifetime;
    const defaultNamespace = options.namespace
      ? ({ name: options.namespace, certainty: 'named' } as const)
      : ({ name: this.status.namespace ?? 'default', certainty: 'context' } as const);
    const jobOf = (uri: string): RenderJob | undefined => options.savedTargetOf?.(uri)?.manifests.renderings;
    this.manifests = new ManifestJob({ connection, catalog, workspace, defaultNamespace, signal, jobOf });
    this.values = new ValuesJob({ catalog, workspace, manifests: this.manifests, signal });
    const { renderings } = this.manifests;
    this.subjects = connection && new SubjectJob({ connection, catalog, workspace, renderings });
  }
}
