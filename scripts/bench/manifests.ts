import { stringify } from 'yaml';

/** A manifest that deploys: in turn a Deployment, its ConfigMap and its Service. */
export function manifest(index: number): string {
  const app = Math.floor(index / 3);
  const name = `app-${app}`;
  const labels = { app: name, team: `team-${app % 17}` };
  const metadata = { name, namespace: 'default', labels };
  const container = {
    name: 'web',
    image: `example.com/app:1.${index}`,
    ports: [{ name: 'http', containerPort: 8080 }],
    env: ['MODE', 'REGION', 'LEVEL'].map((variable) => ({ name: variable, value: `value-${index}` })),
    resources: { requests: { cpu: '100m', memory: '64Mi' }, limits: { memory: '256Mi' } },
    readinessProbe: { httpGet: { path: '/ready', port: 'http' } },
    volumeMounts: [{ name: 'settings', mountPath: '/etc/app' }],
  };
  const template = {
    metadata: { labels },
    spec: { containers: [container], volumes: [{ name: 'settings', configMap: { name } }] },
  };
  const objects = [
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { replicas: 2, selector: { matchLabels: labels }, template },
    },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { mode: 'fast', retries: '3' } },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: labels, ports: [{ port: 80, targetPort: 'http' }] },
    },
  ];
  return stringify(objects[index % objects.length], { aliasDuplicateObjects: false });
}

/** Many documents, to at least this many lines. */
export function manifestsOf(lines: number): string {
  const documents: string[] = [];
  for (let count = 0; count < lines || documents.length % 3 > 0; count += documents.at(-1)?.split('\n').length ?? 0)
    documents.push(manifest(documents.length));
  return documents.join('---\n');
}

/** One CRD of at least this many lines, nested and described as generated ones are. */
export function definitionOf(lines: number): string {
  const description =
    'Says how this part of the workload is run.\nWhen it is left out, the operator picks a value that suits most clusters.';
  const objectOf = (count: number, property: (index: number) => object): object => ({
    type: 'object',
    description,
    properties: Object.fromEntries(Array.from({ length: count }, (_, index) => [`field${index}`, property(index)])),
  });
  const leaf = (index: number): object => ({
    description,
    ...(index % 2 ? { type: 'integer', format: 'int32' } : { type: 'string' }),
  });
  const textOf = (sections: number): string => {
    const spec = objectOf(sections, () => objectOf(4, () => ({ type: 'array', items: objectOf(6, leaf) })));
    const version = {
      name: 'v1',
      served: true,
      storage: true,
      schema: { openAPIV3Schema: { type: 'object', properties: { spec } } },
    };
    return stringify(
      {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: 'engines.example.com' },
        spec: {
          group: 'example.com',
          scope: 'Namespaced',
          names: { kind: 'Engine', plural: 'engines' },
          versions: [version],
        },
      },
      { lineWidth: 0 },
    );
  };
  const perSection = textOf(2).split('\n').length - textOf(1).split('\n').length;
  return textOf(Math.ceil(lines / perSection));
}
