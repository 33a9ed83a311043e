import { window } from 'vscode';
import { type FixChoice, listLogs, type LogAddress, type RenderingChoice } from '../../protocol';
import type { LanguageServer } from '../client/language-server';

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
