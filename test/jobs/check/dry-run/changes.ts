const container = (fields = {}, name = 'a') => ({ name, image: 'a', ...fields });
const variables = (...names) => ({ env: names.map((name) => ({ name, value: name })) });
const deployment = (pod = {}, spec = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  spec: {
    selector: { matchLabels: { app: 'a' } },
    template: { metadata: { labels: { app: 'a' } }, spec: { containers: [container()], ...pod } },
    ...spec,
  },
});
const running = (...containers) => deployment({ containers });
const budget = (spec) => ({ apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', spec });
const service = (spec) => ({ apiVersion: 'v1', kind: 'Service', spec });
const configMap = (data, metadata = {}) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data });
const widget = (spec) => ({ apiVersion: 'example.com/v1', kind: 'Widget', spec });
const dns = (udp) => [
  { name: 'tcp', port: 53, protocol: 'TCP' },
  { name: 'udp', port: 53, protocol: 'UDP', ...udp },
];

/** Each is a manifest as it was applied, and as it is now. */
export const CHANGES = {
  unchanged: [configMap({ b: '<&>', a: '\u2028é' }), configMap({ b: '<&>', a: '\u2028é' })],
  'key-removed': [configMap({ a: '1', b: '2' }), configMap({ a: '3' })],
  'key-nulled': [configMap({ a: '1', b: '2' }), configMap({ a: '1', b: null })],
  finalizers: [
    configMap({}, { finalizers: ['x.io/a', 'x.io/b'] }),
    configMap({}, { finalizers: ['x.io/c', 'x.io/a'] }),
  ],
  'to-recreate': [deployment(), deployment({}, { strategy: { type: 'Recreate' } })],
  'to-max-unavailable': [budget({ minAvailable: 1 }), budget({ maxUnavailable: 1 })],
  'selector-replaced': [budget({ selector: { matchLabels: { a: 'a' } } }), budget({ selector: {} })],
  'volume-source': [
    deployment({ volumes: [{ name: 'v', emptyDir: {} }] }),
    deployment({ volumes: [{ name: 'v', configMap: { name: 'c' } }] }),
  ],
  'probe-handler': [
    running(container({ livenessProbe: { tcpSocket: { port: 80 } } })),
    running(container({ livenessProbe: { httpGet: { port: 80 } } })),
  ],
  'value-to-reference': [
    running(container(variables('A'))),
    running(container({ env: [{ name: 'A', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }] })),
  ],
  'container-renamed': [running(container(), container({}, 'b')), running(container({}, 'c'), container())],
  reordered: [running(container(variables('A', 'B', 'C'))), running(container(variables('C', 'A')))],
  expansion: [running(container()), running(container({ args: ['--namespace=$(POD_NAMESPACE)'] }))],
  emptied: [running(container(variables('A'))), running(container(variables()))],
  'twin-kept': [
    running(container(variables('A', 'B', 'A'))),
    running(container({ ...variables('A', 'B', 'A'), image: 'b' })),
  ],
  'twin-removed': [running(container(variables('A', 'B', 'A'))), running(container(variables('A', 'B')))],
  'port-changed': [service({ ports: [{ name: 'a', port: 80 }] }), service({ ports: [{ name: 'a', port: 81 }] })],
  'to-cluster-ip': [service({ type: 'NodePort', ports: [{ port: 80 }] }), service({ ports: [{ port: 80 }] })],
  'shared-port': [service({ ports: dns({}) }), service({ ports: dns({}), selector: { app: 'a' } })],
  'twin-port-changed': [service({ ports: dns({}) }), service({ ports: dns({ targetPort: 54 }) })],
  custom: [widget({ size: 1, tags: ['a', 'b'] }), widget({ tags: ['b'] })],
};
