// A project on disk, the real command that fixes it, and what the real renderers then make of it.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { folderWith, kubeTriageJson } from '../../support/command';
import { withRenderers } from '../../support/renderers';

export async function projectOnDisk(files: Record<string, string>) {
  const [cwd, env] = [folderWith(files), await withRenderers()];
  const run = (command: string) => {
    const [program, ...args] = command.split(' ');
    return execFileSync(program, args, { cwd, env: { ...process.env, ...env }, encoding: 'utf8', stdio: 'pipe' });
  };
  const texts = () =>
    Object.fromEntries(
      readdirSync(cwd, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ parentPath, name }) => join(parentPath, name))
        .map((path) => [relative(cwd, path).replaceAll('\\', '/'), readFileSync(path, 'latin1')]),
    );
  /** Runs `logs`, and adds the files that it changed. */
  const logs = async (input: string, ...flags: string[]) => {
    const before = texts();
    const report = await kubeTriageJson(['logs', '-', '--offline', ...flags], { cwd, env, input });
    const changed = Object.entries(texts()).filter(([path, text]) => before[path] !== text);
    return { ...report, changed: changed.map(([path]) => path).sort() };
  };

  /** Each `verb:resource` that the command's output grants to the account. */
  const granted = (command: string | (() => string), account: string): string[] => {
    const objects = parseAllDocuments(run(typeof command === 'string' ? command : command())).flatMap(
      (document) => document.toJS() ?? [],
    );
    const bindings = objects.filter(({ subjects }) => subjects?.some(({ name }) => name === account));
    const isBound = ({ kind, metadata }) =>
      bindings.some(({ roleRef }) => roleRef.kind === kind && roleRef.name === metadata.name);
    const rules = objects.filter(isBound).flatMap((role) => role.rules ?? []);
    return rules.flatMap(({ verbs, resources }) => verbs.flatMap((verb) => resources.map((one) => `${verb}:${one}`)));
  };

  /** One fix is offered, the output gains that permission and no other, and a second run adds nothing. */
  const expectFix = async (log: string, { grant = 'list:pods', render, account, changes }) => {
    const before = granted(render, account);
    const first = await logs(log, '--fix', '--grant', grant);
    expect(first.changed, first.stderr).toEqual(changes);
    expect(first.findings[0].fixes.filter(({ newDocument }) => !newDocument)).toHaveLength(1);
    expect(granted(render, account).sort()).toEqual([...before, grant].sort());
    const second = await logs(log, '--fix', '--grant', grant);
    expect(second).toMatchObject({ changed: [], findings: [{ facts: { cause: 'not-applied' } }] });
    return { first, second };
  };
  return { cwd, run, texts, logs, granted, expectFix };
}

export const SECRETS_RULE = "- apiGroups: ['']\n  resources: [secrets]\n  verbs: [get]\n";
export const EVENTS_RULE = "- apiGroups: ['']\n  resources: [events]\n  verbs: [create]\n";
export const CONTROLLER_RULES =
  '- apiGroups: [acme.io]\n  resources: [backups, backups/status]\n  verbs: [update]\n' +
  "- apiGroups: ['']\n  resources: [pods]\n  verbs: [create]\n";

export function indented(text: string, spaces: number) {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}

export function roleText(name: string, rules: string, kind = 'ClusterRole') {
  return `apiVersion: rbac.authorization.k8s.io/v1\nkind: ${kind}\nmetadata:\n  name: ${name}\nrules:\n${rules}`;
}

export function bindingText(role: string, account: string, namespace: string, kind = 'ClusterRole') {
  return `apiVersion: rbac.authorization.k8s.io/v1
kind: ${kind}Binding
metadata:
  name: ${role}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ${kind}
  name: ${role}
subjects:
- kind: ServiceAccount
  name: ${account}
  namespace: ${namespace}
`;
}

/** An account, and a Deployment that runs as it. */
export function workloadText(account: string, namespace: string) {
  const metadata = `metadata:\n  name: ${account}\n  namespace: ${namespace}\n`;
  return `apiVersion: v1\nkind: ServiceAccount\n${metadata}---
apiVersion: apps/v1\nkind: Deployment\n${metadata}spec:
  template:
    spec:
      serviceAccountName: ${account}
      containers:
      - name: manager
        image: manager
`;
}
