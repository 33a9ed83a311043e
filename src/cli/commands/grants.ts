import type { Refusals } from '../../jobs/logs/refusals';
import { ExpectedError } from '../../model/errors';
import type { Finding } from '../../model/finding';
import { uriOf } from '../../sources/files/disk-files';
import { NotRewritten } from '../../sources/files/rewrite-files';
import { type CommandFiles, nameOf } from '../io/command-files';
import { recordFailure } from '../io/failures';
import { notice } from '../io/terminal';
import type { GrantFlags } from './flags';

export function checkGrantFlags({ fix, grant }: GrantFlags): void {
  if (grant && !fix) throw new ExpectedError('--grant says what --fix may write, so it needs --fix.');
}

/** Writes what `--fix` and `--grant` allow, says what it wrote and what it held back, and returns the files changed. */
export async function writeGrants(
  refusals: Refusals,
  files: CommandFiles,
  findings: readonly Finding[],
  { grant = [] }: GrantFlags,
  failures: string[],
): Promise<string[]> {
  const { edits, titles, heldBack } = await refusals.plan(findings, grant);
  let fixed: string[] = [];
  try {
    await files.edit(edits);
    fixed = Object.keys(edits).map(nameOf);
    for (const title of titles) notice(`Done: ${title}`);
  } catch (error) {
    if (!(error instanceof NotRewritten)) throw error;
    recordFailure(failures, nameOf(uriOf(error.file.path)), error);
  }
  if (fixed.length > 0) notice(`Changed ${fixed.join(', ')}. Review the change, then apply it to the cluster.`);
  for (const reason of heldBack) notice(reason);
  return fixed;
}
