import { ConfigurationTarget, window, workspace } from 'vscode';
import { type FixChoice, listContexts, listLogs, type LogAddress, type RenderingChoice } from '../protocol';
import type { LanguageServer } from './language-server';

/** Changes a setting, never the kubeconfig. */
export async function selectContext(server: LanguageServer): Promise<void> {
  const contexts = await (await server.start()).sendRequest(listContexts);
  const settings = workspace.getConfiguration('kubeTriage');
  const chosen = settings.get('context', '');
  const icon = (context: string): string => (context === chosen ? '$(check)' : '$(blank)');
  const kubectls = contexts.find(({ current }) => current)?.name ?? 'none';
  const picked = await window.showQuickPick(
    [
      { context: '', label: `${icon('')} Follow kubectl`, description: `its current context: ${kubectls}` },
      ...contexts.map(({ name, server }) => ({ context: name, label: `${icon(name)} ${name}`, description: server })),
    ],
    {
      title: 'Select Context',
      placeHolder: "Your kubeconfig and kubectl's context stay as they are",
      matchOnDescription: true,
    },
  );
  if (!picked) return;
  const inWorkspace = workspace.isTrusted && settings.inspect('context')?.workspaceValue !== undefined;
  if (inWorkspace) await settings.update('context', picked.context, ConfigurationTarget.Workspace);
  else await settings.update('context', picked.context || undefined, ConfigurationTarget.Global);
}

/** Offers the logs that are given or, with none given, the logs of every operator. */
export async function pickLog(server: LanguageServer, logs?: readonly LogAddress[]): Promise<LogAddress | undefined> {
  if (logs?.length === 1) return logs[0];
  const items = async (): Promise<{ log: LogAddress; label: string; description: string }[]> =>
    (logs ?? (await (await server.start()).sendRequest(listLogs))).map((log) => ({
      log,
      label: `${log.namespace}/${log.pod}`,
      description: `${log.container}${log.previous ? ', before its last restart' : ''}`,
    }));
  const picked = await window.showQuickPick(items(), { title: 'Open Operator Log', matchOnDescription: true });
  return picked?.log;
}

export async function pickFix(fixes: readonly FixChoice[]): Promise<FixChoice | undefined> {
  if (fixes.length === 1) return fixes[0];
  const items = fixes.map((fix) => ({ fix, label: fix.title }));
  return (await window.showQuickPick(items, { title: 'Choose a Fix' }))?.fix;
}

export async function pickRendering(renderings: readonly RenderingChoice[]): Promise<RenderingChoice | undefined> {
  if (renderings.length < 2) return renderings[0];
  return window.showQuickPick(renderings, { title: 'Show Rendered Output', matchOnDescription: true });
}
