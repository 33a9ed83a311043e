import type { Workspace } from '../sources/workspace';
import { ManifestTriage, type TriageOptions } from './manifest-triage';
import { SubjectJob } from './subjects/subject-job';
import { type Troubleshooting, troubleshootingOf } from './troubleshooting';
import { ValuesJob } from './values/values-job';

/** A target with every job, as the editor uses it. */
export class Triage extends ManifestTriage implements Troubleshooting {
  readonly logs: Troubleshooting['logs'];
  readonly refusals: Troubleshooting['refusals'];
  readonly operators: Troubleshooting['operators'];
  readonly why: Troubleshooting['why'];
  readonly values: ValuesJob;
  /** Absent where there is no cluster to ask. */
  readonly subjects: SubjectJob | undefined;

  constructor(options: TriageOptions, workspace: Workspace) {
    super(options, workspace);
    const { connection, catalog, manifests } = this;
    const jobs = troubleshootingOf(this, workspace);
    this.logs = jobs.logs;
    this.refusals = jobs.refusals;
    this.operators = jobs.operators;
    this.why = jobs.why;
    this.values = new ValuesJob({ catalog, workspace, manifests, signal: this.lifetime.signal });
    this.subjects = connection && new SubjectJob({ connection, catalog, workspace, renderings: manifests.renderings });
  }
}
