import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, kubeTriage, kubeTriageJson } from '../../support/command';
import { CHART, withRenderers } from '../../support/renderers';
import { dedent } from '../../support/screen';

/** Files on disk, checked by the built command with the real helm and kustomize. */
export function project(files, { target = ['--offline'], env = {} } = {}) {
  const texts = Object.entries<string | Buffer>(files).map(([path, text]) => [
    path,
    typeof text === 'string' && text.startsWith('\n') ? dedent(text) : text,
  ]);
  const cwd = folderWith(Object.fromEntries(texts));
  const read = (path) => readFileSync(join(cwd, path), 'utf8');
  const options = async () => ({ cwd, env: { ...(await withRenderers()), ...env } });
  return {
    cwd,
    read,
    run: async (...args) => kubeTriage(['check', ...args, ...target], await options()),
    /** `squiggles` are the findings as the user sees them: `values.yaml:3 error wrong-type: 8080`. */
    async check(...args) {
      const report = await kubeTriageJson(['check', ...args, ...target], await options());
      const squiggles = report.findings.map(({ file, line, column, endLine, endColumn, severity, code }) => {
        const lines = read(file).split(/\r?\n/);
        const text = lines[line - 1].slice(column - 1, endLine === line ? endColumn - 1 : undefined);
        return `${file}:${line} ${severity} ${code}: ${text}`;
      });
      return { ...report, squiggles };
    },
  };
}

const VALUES = `
  replicas: 1
  image: {repository: shop, tag: "1.0", pullPolicy: Always}
  port: 80
  podLabels: {}
  resources: {}
  env: []
  ingress:
    enabled: false
    annotations: {}`;

const HELPERS = `
  {{- define "shop.name" -}}
  {{ .Release.Name }}-{{ .Values.nameOverride | default .Chart.Name }}
  {{- end }}
  {{- define "shop.container" -}}
  name: shop
  image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
  imagePullPolicy: {{ .Values.image.pullPolicy }}
  {{- with .Values.env }}
  env:
    {{- toYaml . | nindent 2 }}
  {{- end }}
  resources:
    {{- toYaml .Values.resources | nindent 2 }}
  {{- end }}`;

const DEPLOYMENT = `
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: {{ include "shop.name" . }}
  spec:
    replicas: {{ .Values.replicas }}
    selector:
      matchLabels: {app: shop}
    template:
      metadata:
        labels:
          app: shop
          {{- with .Values.podLabels }}
          {{- toYaml . | nindent 8 }}
          {{- end }}
      spec:
        containers:
          - {{ include "shop.container" . | nindent 10 | trim }}`;

const SERVICE = `
  apiVersion: v1
  kind: Service
  metadata:
    name: {{ include "shop.name" . }}
    annotations:
      example.com/port: {{ .Values.port | quote }}
  spec:
    selector: {app: shop}
    ports:
      - port: {{ .Values.port }}`;

const INGRESS = `
  {{- if .Values.ingress.enabled }}
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata:
    name: {{ include "shop.name" . }}
    annotations: {{ toJson .Values.ingress.annotations }}
  spec:
    rules:
      - host: {{ required "Set ingress.host." .Values.ingress.host }}
  {{- end }}`;

/** A chart that deploys, by path. `edits` replace a piece of a file, or with a string, add or replace a whole file. */
export function shopChart(edits = {}, folder = '') {
  const files = {
    'Chart.yaml': CHART,
    'values.yaml': dedent(VALUES),
    'templates/_helpers.tpl': dedent(HELPERS),
    'templates/deployment.yaml': dedent(DEPLOYMENT),
    'templates/service.yaml': dedent(SERVICE),
    'templates/ingress.yaml': dedent(INGRESS),
  };
  for (const [path, edit] of Object.entries<string | [string, string]>(edits)) {
    if (Array.isArray(edit) && !files[path].includes(edit[0])) throw new Error(`${path} lacks ${edit[0]}`);
    files[path] = Array.isArray(edit) ? files[path].replace(edit[0], () => edit[1]) : edit;
  }
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [folder + path, text]));
}

export const BASE = {
  'base/kustomization.yaml': 'resources: [web.yaml]\n',
  'base/web.yaml': dedent(`
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      selector:
        matchLabels: {app: web}
      template:
        metadata:
          labels: {app: web}
        spec:
          containers:
            - name: web
              image: nginx:1.27`),
};

/** The base, and an overlay `prod` with these further lines. */
export function overlay(lines, files = {}) {
  return {
    ...BASE,
    'prod/kustomization.yaml': `resources: [../base]\n${lines.startsWith('\n') ? dedent(lines) : lines}\n`,
    ...files,
  };
}
