import { homedir } from 'node:os';
import { type Location, MessageType, ShowMessageNotification } from 'vscode-languageserver';
import { URI, Utils } from 'vscode-uri';
import type { Fix } from '../model/finding';
import { withoutLinks } from '../protocol';
import { Lines, type Position, type Range, type TextEdit } from '../yaml/text';
import type { Host } from './host';
import { confirm, findByKey, type Origin } from './subject';
import { type FileChange, PendingEdit } from './workspace-edit';

const START = { line: 0, character: 0 };

/** Works the fix out again from the files as they are now, applies it, and shows each file, unsaved. */
export async function applyFix(host: Host, origin: Origin, key: string, title: string): Promise<void> {
  const edit = new PendingEdit(host);
  const findings = origin.findings.map((finding) => ({ ...finding, fixes: undefined, evidence: undefined }));
  const current = findByKey(await confirm(host.clusters, { ...origin, findings }), key);
  const fix = current?.fixes?.find((candidate) => candidate.title === title);
  if (!fix) {
    const lead = current?.fixes?.length ? 'That fix no longer fits the files.' : 'There is nothing more to add.';
    return say(host, MessageType.Info, [lead, ...(current?.evidence?.slice(-1) ?? [])].join(' '));
  }

  const changes = await changesOf(host, fix);
  const { applied, failureReason } = await edit.apply(title, changes);
  if (!applied)
    return say(
      host,
      MessageType.Warning,
      `The editor did not take the edit: ${failureReason ?? 'a file has changed or is read-only.'}`,
    );
  for (const [uri, edits] of changes.toReversed()) await showPlace(host, { uri, range: firstChange(edits) });
}

/** Where the topmost edit's text stands afterwards. */
function firstChange(edits: readonly TextEdit[]): Range {
  const [first] = edits.toSorted(
    ({ range: a }, { range: b }) => a.start.line - b.start.line || a.start.character - b.start.character,
  );
  if (!first) return { start: START, end: START };
  const {
    range: { start },
    newText,
  } = first;
  const after = (offset: number): Position => {
    const { line, character } = new Lines(newText).positionAt(offset);
    return { line: start.line + line, character: line === 0 ? start.character + character : character };
  };
  return { start: after(newText.length - newText.trimStart().length), end: after(newText.trimEnd().length) };
}

export async function showPlace({ connection, capabilities }: Host, { uri, range }: Location): Promise<void> {
  if (!capabilities.window?.showDocument?.support) return;
  await connection.window.showDocument({ uri, selection: range, takeFocus: true });
}

async function changesOf(host: Host, { edits, newDocument }: Fix): Promise<FileChange[]> {
  const changes = Object.entries(edits);
  if (newDocument === undefined) return changes;
  return [...changes, [await unusedUntitledUri(host), [{ range: { start: START, end: START }, newText: newDocument }]]];
}

/** An untitled document with a path is saved at that path, so it must be free. */
async function unusedUntitledUri({ buffers }: Host): Promise<string> {
  const folder = buffers.roots[0] === undefined ? URI.file(homedir()) : URI.parse(buffers.roots[0]);
  for (let number = 1; ; number++) {
    const file = Utils.joinPath(folder, number === 1 ? 'rbac-grant.yaml' : `rbac-grant-${number}.yaml`);
    const untitled = file.with({ scheme: 'untitled' }).toString();
    if (!buffers.documentOf(untitled) && (await buffers.read(file.toString())) === undefined) return untitled;
  }
}

function say({ connection }: Host, type: MessageType, text: string): Promise<void> {
  return connection.sendNotification(ShowMessageNotification.type, { type, message: withoutLinks(text) });
}
