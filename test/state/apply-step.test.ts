import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DiskFiles, uriOf } from '../../src/sources/files/disk-files';
import { Workspace } from '../../src/sources/workspace';
import { applyStepOf } from '../../src/state/apply-step';
import { folderWith } from '../support/command';

const ROLE = 'apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata:\n  name: backup\n';
const overlay = (resource) => `resources: [${resource}]\n`;
const BASE = { 'base/role.yaml': ROLE, 'base/kustomization.yaml': overlay('role.yaml') };
const PROD = { ...BASE, 'prod/kustomization.yaml': overlay('../base') };

async function stepFor(files, context = 'prod') {
  const root = folderWith(files);
  const [[path, text]] = Object.entries<string>(files);
  const workspace = new Workspace(new DiskFiles([uriOf(root)]));
  return applyStepOf(
    new Map([[uriOf(join(root, path)), text]]),
    { context, namespace: 'ops', check: async () => [] },
    workspace,
  );
}

test.each([
  [{ 'role.yaml': ROLE }, 'kubectl apply -f role.yaml -n ops --context prod'],
  [{ 'role.yaml': `${ROLE}  namespace: shop\n` }, 'kubectl apply -f role.yaml --context prod'],
  [
    { 'role.yaml': `${ROLE}subjects:\n- name: a\n  namespace: ops\n` },
    'kubectl apply -f role.yaml -n ops --context prod',
  ],
  [{ 'a,b.yaml': ROLE }, `kubectl apply -f '"a,b.yaml"' -n ops --context prod`],
  [PROD, 'kubectl apply -k prod --context prod'],
  [
    { 'shop/templates/role.yaml': ROLE, 'shop/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n' },
    'helm upgrade RELEASE ./shop --reset-then-reuse-values -n ops --kube-context prod',
  ],
])('the command fits the way the file is deployed: %#', async (files, command) => {
  expect(await stepFor(files)).toEqual({
    command,
    message: `prod does not have this fix yet. Save ${Object.keys(files)[0]}, then apply it: ${command}`,
  });
});

test('with two overlays, none is guessed', async () => {
  expect(await stepFor({ ...PROD, 'dev/kustomization.yaml': overlay('../base') })).toEqual({
    message: expect.stringMatching(/then apply the overlay that this cluster runs\.$/),
  });
});

test("a file's or a context's name stays one word", async () => {
  const { command } = await stepFor({ 'a; b.yaml': ROLE }, '$(c)');
  expect(command).toBe("kubectl apply -f 'a; b.yaml' -n ops --context '$(c)'");
});
