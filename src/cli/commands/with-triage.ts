import { ClusterTriage } from '../../jobs/cluster-triage';
import type { Files } from '../../sources/files/files';
import { Workspace } from '../../sources/workspace';
import type { ClusterFlags } from './flags';

/** Runs a job on the cluster that the flags choose, and lets go of every socket and timer afterwards. */
export async function withTriage<T>(
  { kubeconfig, context, namespace, offline = false }: ClusterFlags,
  files: Files,
  job: (triage: ClusterTriage, workspace: Workspace) => Promise<T>,
): Promise<T> {
  const workspace = new Workspace(files);
  const triage = new ClusterTriage({ kubeconfig, context, namespace, offline }, workspace);
  try {
    return await job(triage, workspace);
  } finally {
    triage.dispose();
  }
}
