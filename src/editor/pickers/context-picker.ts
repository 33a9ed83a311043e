import { commands, ConfigurationTarget, type QuickPickItem, QuickPickItemKind, window, workspace } from 'vscode';
import { listContexts, listSavedTargets } from '../../protocol';
import type { LanguageServer } from '../client/language-server';

type Key = 'context' | 'kubernetesVersion' | 'snapshot';

interface Choice extends QuickPickItem {
  readonly setting?: readonly [Key, string];
  readonly action?: () => Thenable<unknown>;
}

/** Changes settings, never the kubeconfig. A release or a snapshot is for manifests, so the context stays beside it. */
export async function selectContext(server: LanguageServer): Promise<void> {
  const client = await server.start();
  const [contexts, { releases, snapshots }] = await Promise.all([
    client.sendRequest(listContexts),
    client.sendRequest(listSavedTargets),
  ]);
  const settings = workspace.getConfiguration('kubeTriage');
  const inForce = (['snapshot', 'kubernetesVersion'] as const).find((key) => settings.get(key)) ?? 'context';
  const choice = (key: Key, value: string, label: string, description?: string): Choice => ({
    setting: [key, value],
    label: `${key === inForce && settings.get(key, '') === value ? '$(check)' : '$(blank)'} ${label}`,
    description,
  });
  const group = (label: string, choices: readonly Choice[]): Choice[] =>
    choices.length > 0 ? [{ label, kind: QuickPickItemKind.Separator }, ...choices] : [];
  const kubectls = contexts.find(({ current }) => current)?.name ?? 'none';
  const isOffline = settings.get('offline') === true;
  const mode: Choice = isOffline
    ? { label: '$(plug) Go online', description: 'turns kubeTriage.offline off', action: () => setOffline(false) }
    : { label: '$(debug-disconnect) Work offline', description: 'sends no request', action: () => setOffline(true) };
  const byFolder: Choice = {
    label: '$(gear) Edit kubeTriage.contexts',
    description: 'it gives some files a context of their own, or keeps them offline',
    action: () => commands.executeCommand('workbench.action.openSettings', 'kubeTriage.contexts'),
  };
  const picked = await window.showQuickPick(
    [
      ...(isOffline ? [mode] : []),
      choice(
        'context',
        '',
        'Follow kubectl',
        `its current context: ${kubectls}; for manifests, .kube-triage.yaml first`,
      ),
      ...contexts.map(({ name, server }) => choice('context', name, name, server)),
      ...(Object.keys(settings.get('contexts', {})).length > 0 ? [byFolder] : []),
      ...(isOffline ? [] : [mode]),
      ...group(
        'snapshots',
        snapshots.map((path) => choice('snapshot', path, path)),
      ),
      ...group(
        'releases',
        releases.map((version) => choice('kubernetesVersion', version, `Kubernetes ${version}`)),
      ),
    ],
    {
      title: 'Select Context',
      placeHolder: "Your kubeconfig and kubectl's context stay as they are",
      matchOnDescription: true,
    },
  );
  await picked?.action?.();
  if (!picked?.setting) return;
  const [chosen, value] = picked.setting;
  await update(chosen, value);
  for (const key of ['kubernetesVersion', 'snapshot'] as const) {
    if (key !== chosen && settings.get(key)) await update(key, '');
  }
  // Last, so that no request goes to the context before.
  if (chosen === 'context' && isOffline) await setOffline(false);
}

async function setOffline(offline: boolean): Promise<void> {
  const settings = workspace.getConfiguration('kubeTriage');
  if (workspace.isTrusted && settings.inspect('offline')?.workspaceValue !== undefined)
    await settings.update('offline', offline, ConfigurationTarget.Workspace);
  else await settings.update('offline', offline || undefined, ConfigurationTarget.Global);
}

/** A setting stays where it is set. A snapshot's path means something only in this workspace. */
async function update(key: Key, value: string): Promise<void> {
  const settings = workspace.getConfiguration('kubeTriage');
  const { workspaceValue, globalValue } = settings.inspect(key) ?? {};
  const isSetInWorkspace = workspaceValue !== undefined && (workspace.isTrusted || key !== 'context');
  if (isSetInWorkspace || (key === 'snapshot' && value)) {
    const hidesGlobal = key === 'context' || globalValue !== undefined;
    await settings.update(key, value || (hidesGlobal ? '' : undefined), ConfigurationTarget.Workspace);
  } else await settings.update(key, value || undefined, ConfigurationTarget.Global);
}
