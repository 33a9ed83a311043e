// Snapshots and baselines, which a command writes where the user says.
import { statSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { assertExpected, ExpectedError } from '../../model/errors';
import { isNewerFormat, type StoredFormat, storedKindOf } from '../../model/stored/stored-json';
import { uriOf } from '../../sources/files/disk-files';
import { checkSize, readTextFile, reasonOf } from '../../sources/files/text-file';
import { looksLikeManifest } from '../../sources/plain/objects';
import { nameOf } from './command-files';

/** The file is replaced whole or not at all. */
export async function writeStoredFile(format: StoredFormat, path: string, text: string): Promise<void> {
  try {
    checkSize(Buffer.byteLength(text));
    // The read also refuses a device such as /dev/stdout, which a rename would replace.
    if (statSync(path, { throwIfNoEntry: false })) assertReplaceable(format, path, readTextFile(path).text);
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(path, text);
  } catch (error) {
    assertExpected(error);
    throw new ExpectedError(`${nameOf(uriOf(path))} was not written: ${reasonOf(error)}`);
  }
}

/** If the user forgets the flag's FILE, the first manifest's path is taken for it, and must not be overwritten. */
function assertReplaceable(format: StoredFormat, path: string, old: string): void {
  const kind = storedKindOf(old);
  if (kind === format.kubeTriage) {
    if (isNewerFormat(format, old)) throw new ExpectedError('a newer Kube Triage wrote it. Update this one.');
  } else if (kind !== undefined || looksLikeManifest(old) || (/\.(ya?ml|tpl)$/.test(path) && old.trim())) {
    throw new ExpectedError(`it holds something other than a ${format.kubeTriage}.`);
  }
}
