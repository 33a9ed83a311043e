import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { ControlPlane } from './control-plane';
import type { ContainerLog } from './kubelet';

/**
 * Runs Kubernetes' real ReplicaSet controller as a ServiceAccount, so that it fails as an operator with that account's
 * roles would. Its output becomes a container's log. Returns the function that stops it.
 */
export async function runController(
  plane: ControlPlane,
  account: { readonly namespace: string; readonly name: string },
  log: ContainerLog,
  flags: readonly string[] = [],
): Promise<() => void> {
  const kubeconfig = await plane.kubeconfigOf(account.namespace, account.name);
  const args = [`--kubeconfig=${kubeconfig}`, '--controllers=replicaset', '--leader-elect=false', '--secure-port=0'];
  const child = spawn(plane.programs['kube-controller-manager'], [...args, ...flags], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  createInterface(child.stderr).on('line', (line) => log.write(line));
  const stop = (): void => {
    process.off('exit', stop);
    child.kill('SIGKILL');
  };
  process.once('exit', stop);
  return stop;
}
