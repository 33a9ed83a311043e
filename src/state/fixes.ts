import { homedir } from 'node:os';
import { URI, Utils } from 'vscode-uri';
import type { Fix } from '../model/finding';
import type { Documents, FileChange } from './window/documents';

const START = { line: 0, character: 0 };

/** What a fix changes. Its new document, if it has one, is written into an untitled file. */
export async function changesOf({ edits, newDocument }: Fix, documents: Documents): Promise<FileChange[]> {
  const changes = Object.entries(edits);
  if (newDocument === undefined) return changes;
  const insertion = { range: { start: START, end: START }, newText: newDocument };
  return [...changes, [await unusedUntitledUri(documents), [insertion]]];
}

/** The editor saves an untitled document at the path in its URI, so no file may be there. */
async function unusedUntitledUri(documents: Documents): Promise<string> {
  const folder = documents.roots[0] === undefined ? URI.file(homedir()) : URI.parse(documents.roots[0]);
  for (let number = 1; ; number++) {
    const file = Utils.joinPath(folder, number === 1 ? 'rbac-grant.yaml' : `rbac-grant-${number}.yaml`);
    const untitled = file.with({ scheme: 'untitled' }).toString();
    if (!documents.ofFile(untitled) && (await documents.read(file.toString())) === undefined) return untitled;
  }
}
