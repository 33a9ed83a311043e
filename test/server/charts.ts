import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { helmPrograms } from '../../scripts/sandbox/programs';
import { Lines } from '../../src/yaml/text';
import { folderWith } from '../support/command';
import { startServer } from '../support/editor-client';
import { CHART } from '../support/renderers';

export const TEMPLATE = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "shop.name" . }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels: { app: shop }
  template:
    metadata:
      labels: { app: shop }
    spec:
      {{- with .Values.tolerated }}
      tolerations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: shop
          image: shop:{{ .Values.image.tag }}
          imagePullPolicy: {{ .Values.image.pull }}
          {{- if .Values.hardening.enabled }}
          securityContext:
            {{- toYaml .Values.hardening.container | nindent 12 }}
          {{- end }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          {{- with .Values.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
`;

export const DEFAULTS = `# -- How many pods serve the shop.
replicaCount: 1
nameOverride: shop
image:
  tag: one
  pull: IfNotPresent
hardening:
  enabled: false
  container: {}
resources: {}
tolerated: []
extraEnv: []
database:
  # Not hunter2-hunter2, in production.
  password: hunter2-hunter2
`;

export const SHOP = {
  'shop/Chart.yaml': CHART,
  'shop/values.yaml': DEFAULTS,
  'shop/values-prod.yaml': 'replicaCount: 2\n',
  'shop/templates/deployment.yaml': TEMPLATE,
  'shop/templates/_helpers.tpl': '{{- define "shop.name" -}}\n{{ .Values.nameOverride }}\n{{- end }}\n',
};

export const PATCH = 'apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  type: NodePort\n';

export const OVERLAY = {
  'base/kustomization.yaml': 'resources: [service.yaml]\n',
  'base/service.yaml': 'apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  ports:\n    - port: 80\n',
  'prod/kustomization.yaml': 'resources: [../base]\npatches:\n  - path: patch.yaml\n',
  'prod/patch.yaml': PATCH,
};

export const helmRelease = (values: string) => `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
spec:
  chart:
    spec:
      chart: ./shop
      sourceRef: { kind: GitRepository, name: all }
  values:
${values}`;

export const application = (helm: string) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
spec:
  source:
    path: shop
    helm:
${helm}`;

/**
 * A server on these files. The real helm and kustomize are behind scripts that note each run, and that wait while a
 * file named `hold` is beside them.
 */
export async function startOn(files, { hasRenderers = true, ...options }: Record<string, unknown> = {}) {
  const scripts = Object.entries(hasRenderers ? await helmPrograms() : {}).map(([name, program]) => [
    name,
    `#!/bin/sh
echo $$ >> "\${0%/*}/runs"
while [ -e "\${0%/*}/hold" ]; do /bin/sleep 0.05; done
exec "${program}" "$@"
`,
  ]);
  const [bin, root] = [folderWith(Object.fromEntries(scripts)), folderWith(files)];
  for (const [name] of scripts) chmodSync(join(bin, name), 0o755);
  const env = { PATH: hasRenderers ? [bin, process.env.PATH].join(delimiter) : bin };
  const server = await startServer(root, { ...options, env });
  onTestFinished(() => expect(server.all('logMessage')).toEqual([]));

  const opened = new Set<string>();
  /** Gives the file this text, unsaved. Resolves to the position of the `▮` in it. */
  const type = async (path: string, screen: string) => {
    const text = screen.replace('▮', '');
    await (opened.has(path) ? server.client.change(server.uriOf(path), text) : server.open(path, 'yaml', text));
    opened.add(path);
    return new Lines(text).positionAt(Math.max(0, screen.indexOf('▮')));
  };
  return {
    ...server,
    root,
    type,
    hold: join(bin, 'hold'),
    /** The process id of each run of a renderer so far. */
    runs: () => (existsSync(join(bin, 'runs')) ? readFileSync(join(bin, 'runs'), 'utf8').trim().split('\n') : []),
    ask: async (method: string, path: string, screen: string) =>
      server.request(method, path, { position: await type(path, screen) }),
  };
}
