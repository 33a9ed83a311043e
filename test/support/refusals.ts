// A project's files, a log, and what the product makes of the two.
import { stringify } from 'yaml';
import { ClusterCatalog } from '../../src/cluster/targets/catalog';
import { scanLog } from '../../src/diagnostics/logs/scan';
import { Refusals } from '../../src/jobs/logs/refusals';
import { Workspace } from '../../src/sources/workspace';
import { applyTextEdits } from '../../src/yaml/text';
import { memoryFiles, ROOT } from './memory-files';

export const POD = {
  namespace: 'ops',
  name: 'backup-1',
  serviceAccount: 'backup',
  workload: { kind: 'Deployment', name: 'backup' },
};

export function project(given, connection = undefined) {
  const texts = { ...given };
  const workspace = new Workspace(memoryFiles(texts));
  const catalog = new ClusterCatalog({ connection, signal: new AbortController().signal });
  const refusals = new Refusals({ connection, catalog, workspace });
  const write = (path, text) => {
    texts[path] = text;
    workspace.changed(`${ROOT}/${path}`);
  };
  /** Returns the paths that it changed. */
  const apply = ({ edits, newDocument }) => {
    if (newDocument) write('untitled.yaml', newDocument);
    const paths = Object.keys(edits).map((uri) => uri.slice(ROOT.length + 1));
    for (const path of paths) write(path, applyTextEdits(texts[path], edits[`${ROOT}/${path}`]));
    return paths.sort();
  };
  const explain = (log, source = { pod: POD }) => refusals.explain(scanLog(log), source);
  /** As `--fix` does. */
  const fix = async (log, { grants = [], source } = {}) => {
    const plan = await refusals.plan(await explain(log, source), grants);
    return { ...plan, changed: apply(plan) };
  };
  return { texts, refusals, write, apply, explain, fix };
}

/** The line that client-go logs. The request reads `list pods`, or `get deployments.apps/scale`. */
export function refused(
  request,
  { namespace = undefined, name = undefined, account = 'ops:backup', informer = false } = {},
) {
  const [, verb, plural, group = '', subresource = ''] = /^(\S+) ([^./]+)(?:\.([^/]+))?(\/.+)?$/.exec(request);
  const who = `User "system:serviceaccount:${account}"`;
  const scope = namespace ? `in the namespace "${namespace}"` : 'at the cluster scope';
  const where = informer ? 'reflector.go:150] Failed to watch *v1.Thing: failed to list *v1.Thing:' : 'sync.go:12]';
  const complaint = `${who} cannot ${verb} resource "${plural}${subresource}" in API group "${group}" ${scope}`;
  return `E0102 03:04:05.000006       1 ${where} ${plural}${name ? ` "${name}"` : ''} is forbidden: ${complaint}\n`;
}

export const BLOCKED =
  'pods "a-1" is forbidden: cannot set blockOwnerDeletion if an ownerReference refers to a resource ' +
  "you can't set finalizers on: , <nil>";

/** A refused `blockOwnerDeletion`, which names its owner only if the controller adds that. */
export function blocked(controllerKind = undefined, controllerGroup = 'acme.io') {
  const owner = controllerKind && { controllerGroup, controllerKind };
  return `${JSON.stringify({ level: 'error', msg: 'Reconciler error', ...owner, error: BLOCKED })}\n`;
}

const RBAC = 'rbac.authorization.k8s.io';

/** A name with a slash has a namespace. */
function metadataOf(name) {
  const [first, second] = name.split('/');
  return second ? { name: second, namespace: first } : { name };
}

export function rule(verbs, resources, group = '') {
  return { apiGroups: [group], resources: resources.split(' '), verbs: verbs.split(' ') };
}

export const CONTROLLER_RULES = [
  rule('get list watch', 'backups', 'acme.io'),
  rule('update', 'backups/status', 'acme.io'),
  rule('create', 'pods'),
];

export function role(name, rules = CONTROLLER_RULES) {
  const kind = name.includes('/') ? 'Role' : 'ClusterRole';
  return { apiVersion: `${RBAC}/v1`, kind, metadata: metadataOf(name), rules };
}

/** Binds the role of its own name and scope, unless `roleRef` says otherwise. */
export function binding(name, subject = 'ops/backup', roleRef = {}) {
  const kind = name.includes('/') ? 'Role' : 'ClusterRole';
  return {
    apiVersion: `${RBAC}/v1`,
    kind: `${kind}Binding`,
    metadata: metadataOf(name),
    roleRef: { apiGroup: RBAC, kind, name: metadataOf(name).name, ...roleRef },
    subjects: [{ kind: 'ServiceAccount', ...metadataOf(subject) }],
  };
}

export function account(name = 'ops/backup') {
  return { apiVersion: 'v1', kind: 'ServiceAccount', metadata: metadataOf(name) };
}

export function deployment(name = 'ops/backup', podSpec = { serviceAccountName: metadataOf(name).name }) {
  const labels = { app: 'operator' };
  const template = { metadata: { labels }, spec: { ...podSpec, containers: [{ name: 'main', image: 'operator' }] } };
  const spec = { selector: { matchLabels: { ...labels } }, template };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: metadataOf(name), spec };
}

export function yamlOf(...objects) {
  return objects.map((object) => stringify(object, { aliasDuplicateObjects: false, lineWidth: 0 })).join('---\n');
}

/** The lines that an edit put in, if it took none out. */
export function added(before, after) {
  const old = before.split('\n');
  const lines = after.split('\n');
  const start = lines.findIndex((line, index) => line !== old[index]);
  const inserted = lines.splice(start, lines.length - old.length);
  return lines.join('\n') === before ? `${inserted.join('\n')}\n` : `Not only an insertion:\n${after}`;
}

/** A chart as `helm create` names things, with one ClusterRole whose `rules` the test writes. */
export function chart(rules, { folder = 'chart', name = 'backup', values = '', helpers = '' } = {}) {
  const [fullname, accountName] = ['fullname', 'account'].map((part) => `{{ include "${name}.${part}" . }}`);
  const templated = (...objects) =>
    yamlOf(...objects)
      .replaceAll('FULLNAME', fullname)
      .replaceAll('ACCOUNT', accountName)
      .replaceAll('NAMESPACE', '{{ .Release.Namespace }}');
  const head = templated({ ...role('FULLNAME-manager'), rules: undefined });
  return {
    [`${folder}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: 0.1.0\n`,
    [`${folder}/values.yaml`]: `rbac:\n  create: true\nserviceAccount:\n  name: ""\n${values}`,
    [`${folder}/templates/_helpers.tpl`]: `{{/* The release's name, if that says enough. */}}
{{- define "${name}.fullname" -}}
{{- $name := default .Chart.Name .Values.nameOverride }}
{{- if .Values.fullnameOverride }}
{{- .Values.fullnameOverride }}
{{- else if contains $name .Release.Name }}
{{- .Release.Name }}
{{- else }}
{{- printf "%s-%s" .Release.Name $name | trunc 63 | trimSuffix "-" }}
{{- end }}
{{- end }}
{{- define "${name}.account" -}}
{{ .Values.serviceAccount.name | default (include "${name}.fullname" .) }}
{{- end }}
${helpers}`,
    [`${folder}/templates/role.yaml`]: `{{- if .Values.rbac.create }}\n${head}${rules}{{- end }}\n`,
    [`${folder}/templates/binding.yaml`]: templated(binding('FULLNAME-manager', 'NAMESPACE/ACCOUNT')),
    [`${folder}/templates/operator.yaml`]: templated(
      account('ACCOUNT'),
      deployment('FULLNAME', { serviceAccountName: 'ACCOUNT' }),
    ),
  };
}

/** A kubebuilder project's config/, which installs the account `ops/acme-manager-v2`. */
export function kustomizeTree(rules = CONTROLLER_RULES, subject = 'system/manager') {
  const leases = [rule('get list watch create update', 'leases', 'coordination.k8s.io'), rule('create', 'events')];
  return {
    'config/default/kustomization.yaml': 'namespace: ops\nnamePrefix: acme-\nnameSuffix: -v2\nresources:\n- ../rbac\n',
    'config/rbac/kustomization.yaml': 'resources: [role.yaml, binding.yaml, election.yaml, manager.yaml]\n',
    'config/rbac/role.yaml': yamlOf(role('manager-role', rules)),
    'config/rbac/binding.yaml': yamlOf(binding('manager-role', subject)),
    'config/rbac/election.yaml': yamlOf(role('system/election', leases), binding('system/election', 'system/manager')),
    'config/rbac/manager.yaml': yamlOf(account('system/manager'), deployment('system/manager')),
  };
}
