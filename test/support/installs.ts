import { stringify } from 'yaml';

/** An object with its apiVersion and kind written as `apps/v1 Deployment`. */
export function object(
  type,
  name,
  { namespace = undefined, annotations = undefined, labels = undefined, ...rest } = {},
) {
  const [apiVersion, kind] = type.split(' ');
  return { apiVersion, kind, metadata: { name, namespace, annotations, labels }, ...rest };
}

/** A Deployment whose pods have the label `app: NAME`. `container` and `pod` add to its container and its pod spec. */
export function deployment(name, { container = {}, pod = {}, labels = { app: name }, ...metadata } = {}) {
  const spec = { containers: [{ name: 'main', image: 'example.com/shop:1', ...container }], ...pod };
  const template = { metadata: { labels }, spec };
  return object('apps/v1 Deployment', name, { ...metadata, spec: { selector: { matchLabels: labels }, template } });
}

export function service(name, { selector = undefined, ports = [{ port: 80 }], namespace = undefined, ...spec } = {}) {
  return object('v1 Service', name, { namespace, spec: { selector, ports, ...spec } });
}

/** A Role with one rule, and its binding. */
export function grant(
  verbs,
  resources,
  { subject = { kind: 'ServiceAccount', name: 'default' }, resourceNames = undefined } = {},
) {
  const [rbac, name] = ['rbac.authorization.k8s.io', verbs.join('-')];
  return [
    object(`${rbac}/v1 Role`, name, { rules: [{ apiGroups: [''], verbs, resources, resourceNames }] }),
    object(`${rbac}/v1 RoleBinding`, name, { roleRef: { apiGroup: rbac, kind: 'Role', name }, subjects: [subject] }),
  ];
}

/** A Job that runs this command. */
export function job(name, ...command) {
  const spec = { restartPolicy: 'Never', containers: [{ name: 'main', image: 'example.com/tools:1', command }] };
  return object('batch/v1 Job', name, { spec: { template: { spec } } });
}

export function ingress(backend, { spec = {}, ...metadata } = {}) {
  return object('networking.k8s.io/v1 Ingress', 'shop', {
    ...metadata,
    spec: { defaultBackend: { service: backend }, ...spec },
  });
}

export const readsSecret = (name, key = 'word') => ({
  env: [{ name: 'A', valueFrom: { secretKeyRef: { name, key } } }],
});

export function fileOf(...objects) {
  return objects.map((one) => stringify(one, { aliasDuplicateObjects: false })).join('---\n');
}

/** The squiggles of the rules for installs, without their lines. */
export function ofInstall(squiggles) {
  const codes =
    / (reference-missing|selector-matches-nothing|port-mismatch|duplicate-object|pod-security|immutable-field) /;
  return squiggles.filter((one) => codes.test(one)).map((one) => one.replace(/^warning | \d+(?=:)/g, ''));
}
