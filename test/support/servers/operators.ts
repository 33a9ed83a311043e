import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { Kubelet } from '../../../scripts/sandbox/kubelet';
import type { OperatorReport } from '../../../src/jobs/operators/report';
import { Triage } from '../../../src/jobs/triage';
import { Workspace } from '../../../src/sources/workspace';
import { useControlPlane } from '../cluster';
import { useFaultProxy } from './fault-proxy';
import { memoryFiles } from '../memory-files';

const RBAC = 'rbac.authorization.k8s.io';

/** A control plane, its kubelet and a fault proxy, for the enclosing `describe`. */
export function useClusterWithPods() {
  const plane = useControlPlane();
  let kubelet: Kubelet;
  beforeAll(async () => {
    kubelet = await Kubelet.start(plane());
  });
  afterAll(() => kubelet?.stop());
  return { plane, kubelet: () => kubelet, proxy: useFaultProxy(plane) };
}

/** The product on one kubeconfig, until the test ends. */
export function openTriage(kubeconfig: string, files: Record<string, string> = {}, options = {}) {
  const triage = new Triage({ kubeconfig, offline: false, ...options }, new Workspace(memoryFiles(files)));
  onTestFinished(() => triage.dispose());
  return triage;
}

export function searchIn(...namespaces: string[]) {
  return { namespaces, selectors: [], tailLines: 1000 };
}

export function namespaceOf(name: string) {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
}

export function rule(group: string, resource: string, ...verbs: string[]) {
  return { apiGroups: [group], resources: [resource], verbs };
}

/** A ServiceAccount, and a role of the same name that is bound to it. */
export function accountWith(namespace: string, name: string, rules: object[], kind = 'ClusterRole') {
  const metadata = kind === 'Role' ? { namespace, name } : { name };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name } },
    { apiVersion: `${RBAC}/v1`, kind, metadata, rules },
    {
      apiVersion: `${RBAC}/v1`,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { apiGroup: RBAC, kind, name },
      subjects: [{ kind: 'ServiceAccount', namespace, name }],
    },
  ];
}

let events = 0;

export function warningOn(involvedObject: { namespace: string }, reason: string, message: string, more = {}) {
  const metadata = { namespace: involvedObject.namespace, name: `event-${events++}` };
  return { apiVersion: 'v1', kind: 'Event', metadata, type: 'Warning', involvedObject, reason, message, ...more };
}

/** The status of a pod with one container. */
export function containerStatus(state: object, more = {}, name = 'manager') {
  const status = { name, image: 'example.com/operator:1', imageID: '', ready: false, restartCount: 0, state };
  return { conditions: [{ type: 'Ready', status: 'False' }], containerStatuses: [{ ...status, ...more }] };
}

export function refusal(account: string, verb: string, resource: string) {
  const user = `system:serviceaccount:${account.replace('/', ':')}`;
  return `E0102 03:04:05.000000       1 sync.go:71] "Sync failed" err="${resource} is forbidden: User \\"${user}\\" cannot ${verb} resource \\"${resource}\\" in API group \\"\\" at the cluster scope"`;
}

/** The tree as its user reads it. */
export function treeOf(report: OperatorReport | undefined) {
  const rows = (findings, indent: string) =>
    findings.flatMap(({ severity, code, history, state, symptoms = [] }) => [
      `${indent}${severity} ${code}${history ? ` ×${history.count}` : ''} ${state}`,
      ...rows(symptoms, `${indent}  `),
    ]);
  return (report?.pods ?? []).flatMap(({ name, status, findings }) => [`${name} ${status}`, ...rows(findings, '  ')]);
}
