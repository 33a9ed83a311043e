import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const COMPONENTS = Array.from({ length: 12 }, (_, index) => `part${index}`);

const HELPERS = `{{- define "shop.labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}
`;

function valuesOf(name: string): string {
  const settings = Array.from(
    { length: 24 },
    (_, index) => `    # Setting ${index}.\n    option${index}: value-${index}\n`,
  );
  return `${name}:
  enabled: true
  replicas: 1
  image: {repository: example.com/${name}, tag: "1.0"}
  port: 8080
  resources:
    limits: {memory: 128Mi}
  env: []
  settings:
${settings.join('')}`;
}

function templateOf(name: string): string {
  const head = (apiVersion: string, kind: string): string => `apiVersion: ${apiVersion}
kind: ${kind}
metadata:
  name: {{ $.Release.Name }}-${name}
  labels: {{- include "shop.labels" $ | nindent 4 }}`;
  return `{{- if .Values.${name}.enabled }}
{{- with .Values.${name} }}
${head('apps/v1', 'Deployment')}
spec:
  replicas: {{ .replicas }}
  selector:
    matchLabels: {{- include "shop.labels" $ | nindent 6 }}
  template:
    metadata:
      labels: {{- include "shop.labels" $ | nindent 8 }}
    spec:
      containers:
        - name: ${name}
          image: {{ .image.repository }}:{{ .image.tag }}
          env: {{- toYaml .env | nindent 12 }}
          resources: {{- toYaml .resources | nindent 12 }}
---
${head('v1', 'Service')}
spec:
  ports:
    - port: {{ .port }}
---
${head('v1', 'ConfigMap')}
data: {{- toYaml .settings | nindent 2 }}
{{- end }}
{{- end }}
`;
}

/** A chart of 36 objects and 700 lines of values, which is the size of a public one. */
export function writeChart(folder: string): void {
  const files = {
    'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'values.yaml': COMPONENTS.map(valuesOf).join(''),
    'templates/_helpers.tpl': HELPERS,
    ...Object.fromEntries(COMPONENTS.map((name) => [`templates/${name}.yaml`, templateOf(name)])),
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}
