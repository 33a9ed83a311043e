import { afterEach, expect, test, vi } from 'vitest';
import { DiskFiles, uriOf } from '../../src/sources/files/disk-files';
import { Workspace } from '../../src/sources/workspace';
import { describeWith } from '../support/cluster';
import { folderWith } from '../support/command';
import { CHART, withRenderers } from '../support/renderers';

const ROLE = 'apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata:\n  name: {{ lower .Values.role }}\n';

afterEach(() => vi.unstubAllEnvs());

describeWith('helm')('rendered installs', () => {
  test('follow an unsaved edit of their own files, and outlast one of another file', async () => {
    vi.stubEnv('PATH', (await withRenderers()).PATH);
    const root = uriOf(
      folderWith({ 'shop/Chart.yaml': CHART, 'shop/values.yaml': 'role: Saved\n', 'shop/templates/role.yaml': ROLE }),
    );
    const [disk, unsaved] = [new DiskFiles([root]), new Map<string, string>()];
    const workspace = new Workspace({
      roots: [root],
      list: (extensions) => disk.list(extensions),
      exists: (uri) => disk.exists(uri),
      read: async (uri) => unsaved.get(uri) ?? disk.read(uri),
      isUnsaved: async (uri) => unsaved.has(uri),
    });
    const type = (path: string, text: string) => {
      unsaved.set(`${root}/${path}`, text);
      workspace.changed(`${root}/${path}`);
    };
    const role = async () => (await workspace.renderedInstalls(['Role']))[0].objects[0];
    expect((await role()).name).toBe('{{ lower .Values.role }}');

    workspace.allowRendering({});
    const saved = await role();
    expect(saved.name).toBe('saved');
    type('notes.yaml', 'a: 1\n');
    expect(await role()).toBe(saved);
    type('shop/values.yaml', 'role: Typed\n');
    expect((await role()).name).toBe('typed');

    workspace.allowRendering(undefined);
    expect((await role()).name).toBe('{{ lower .Values.role }}');
  });
});
