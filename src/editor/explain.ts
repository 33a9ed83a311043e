import { commands, env, window } from 'vscode';
import { recognize } from '../protocol';
import type { LanguageServer } from './client/language-server';
import type { PastedLogs } from './documents/pasted-logs';

interface Source {
  readonly label: string;
  readonly text: string;
  /** In place of opening a copy of the text. */
  readonly explain?: () => Promise<void>;
}

/** Explains a selection or, with none, the clipboard or the plain text file in front. */
export async function explainSelectionOrClipboard(
  server: LanguageServer,
  logs: PastedLogs,
  { hasTerminalSelection = false } = {},
): Promise<void> {
  const { document, selection } = window.activeTextEditor ?? {};
  const sources: Source[] = [];
  // VS Code goes on reporting the selection of a terminal that was closed.
  const inTerminal = hasTerminalSelection && window.activeTerminal && (await terminalSelection());
  if (inTerminal) sources.push({ label: "The terminal's selection", text: inTerminal });
  if (document && selection?.isEmpty === false)
    sources.push({ label: "The editor's selection", text: document.getText(selection) });
  if (sources.length === 0) {
    sources.push({ label: 'The clipboard', text: await env.clipboard.readText() });
    if (document?.languageId === 'plaintext')
      sources.push({ label: 'This file', text: document.getText(), explain: () => logs.explainDocument(document) });
  }
  const source = await choose(server, sources);
  if (source) await (source.explain?.() ?? logs.explain(source.text));
}

/** VS Code does not tell which had the focus, so the user is asked if more than one holds a known error. */
async function choose(server: LanguageServer, sources: readonly Source[]): Promise<Source | undefined> {
  if (sources.length === 1) return sources[0];
  const client = await server.start();
  const errors = await Promise.all(sources.map(({ text }) => client.sendRequest(recognize, { text })));
  const items = sources.flatMap((source, at) =>
    errors[at] ? { source, label: source.label, detail: errors[at] } : [],
  );
  if (items.length < 2) return items[0]?.source ?? sources[0];
  return (await window.showQuickPick(items, { title: 'Explain' }))?.source;
}

/** An extension can read it only through the clipboard, whose text is put back. */
async function terminalSelection(): Promise<string> {
  const before = await env.clipboard.readText();
  await commands.executeCommand('workbench.action.terminal.copySelection');
  const selected = await env.clipboard.readText();
  await env.clipboard.writeText(before);
  return selected;
}
