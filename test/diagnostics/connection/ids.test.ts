import { expect, test } from 'vitest';
import { requestFailed, serverNotReady } from '../../../src/diagnostics/connection/api-server';
import { apiServiceUnavailable, discoveryFailed } from '../../../src/diagnostics/connection/api-services';
import { invalidKubeconfig } from '../../../src/diagnostics/connection/kubeconfig';
import { checkKubectlCache } from '../../../src/diagnostics/connection/kubectl-cache';
import { pluginFailed } from '../../../src/diagnostics/connection/login';
import { checkNodes } from '../../../src/diagnostics/connection/nodes';
import { checkPendingPods } from '../../../src/diagnostics/connection/system-pods';
import { serverFailing } from '../../../src/diagnostics/connection/web-server';
import { webhookUnavailable } from '../../../src/diagnostics/connection/webhooks';

/** The same faults at each run, with the times, counts and ages of that run. */
function findingsOf(run) {
  const node = (name, trouble) => ({ name, trouble, taints: [] });
  const pod = (name, warning) => ({ pod: { metadata: { name, namespace: 'kube-system' } }, warning });
  const configuration = { kind: 'ValidatingWebhookConfiguration', name: 'policy' };
  const webhooks = [{ name: 'check', rules: [], configuration }] as never;
  const conditions = [{ type: 'Available', status: 'False', message: `no answer from 10.0.0.${run}` }];
  const cache = { folder: '/cache', ageMs: run * 60_000, kinds: [{ apiVersion: 'v1', kind: 'Gone' }], unknown: [] };
  const stopped = ['c', 'd', 'e'].slice(0, run).map((name) => node(name, 'Kubelet stopped posting node status.'));
  return [
    invalidKubeconfig('The kubeconfig /config', `is not valid YAML at line ${run}`),
    pluginFailed('login', { kind: 'failed', how: 'failed', words: `12:0${run} session ended` }),
    serverFailing('https://prod', { status: 503, text: `request ${run}` }),
    serverNotReady(['etcd', `poststarthook/${run}`]),
    requestFailed('nodes', `no answer for ${run} s`, 'warning'),
    requestFailed('CRDs', `no answer for ${run} s`, 'warning'),
    checkKubectlCache(cache, { kinds: [], unknown: [] }),
    ...['a', 'b'].map((name) => apiServiceUnavailable({ metadata: { name }, status: { conditions } }, undefined)),
    discoveryFailed('example.com/v1'),
    ...['a', 'b'].map((name) => webhookUnavailable({ namespace: 'ops', name, webhooks }, `0 of ${run} are ready.`)),
    ...checkNodes([
      node('a', `PLEG was last seen ${run}m ago`),
      node('b', `PLEG was last seen ${run}h ago`),
      ...stopped,
    ]),
    ...checkPendingPods([pod('dns', `0/${run} nodes are available`), pod('proxy', `sandbox ${run} failed`)], [], 0),
  ];
}

test('ids stay the same between runs, and differ between findings', () => {
  const [first, second] = [findingsOf(1), findingsOf(2)].map((findings) => findings.map(({ id }) => id));
  expect(second).toEqual(first);
  expect(new Set(first).size).toBe(first.length);
});
