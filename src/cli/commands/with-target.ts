import { OpenTarget } from '../../jobs/open-target';
import type { Files } from '../../sources/files/files';
import { Workspace } from '../../sources/workspace';
import type { ClusterFlags } from './flags';

/** Runs a job on the cluster that the flags choose, and lets go of every socket and timer afterwards. */
export async function withTarget<T>(
  { kubeconfig, context, namespace, offline = false }: ClusterFlags,
  files: Files,
  job: (target: OpenTarget, workspace: Workspace) => Promise<T>,
): Promise<T> {
  const workspace = new Workspace(files);
  const target = new OpenTarget({ kubeconfig, context, namespace, offline }, workspace);
  try {
    return await job(target, workspace);
  } finally {
    target.dispose();
  }
}
