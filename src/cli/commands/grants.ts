import type { Triage } from '../../jobs/triage';
import { ExpectedError } from '../../model/errors';
import type { Finding } from '../../model/finding';
import { type CommandFiles, nameOf } from '../io/command-files';
import { recordFailure } from '../io/failures';
import { notice } from '../io/terminal';
import type { GrantFlags } from './flags';

export function checkGrantFlags({ fix, grant }: GrantFlags): void {
  if (grant && !fix) throw new ExpectedError('--grant says what --fix may write, so it needs --fix.');
}

/** Writes what `--fix` and `--grant` allow, says what it wrote and what it held back, and returns the files changed. */
export async function writeGrants(
  triage: Triage,
  files: CommandFiles,
  findings: readonly Finding[],
  { grant = [] }: GrantFlags,
  failures: string[],
): Promise<string[]> {
  const { edits, titles, heldBack } = await triage.refusals.plan(findings, grant);
  const fixed: string[] = [];
  for (const [uri, fileEdits] of Object.entries(edits)) {
    try {
      await files.edit(uri, fileEdits);
      fixed.push(nameOf(uri));
    } catch (error) {
      recordFailure(failures, nameOf(uri), error);
    }
  }
  if (fixed.length === Object.keys(edits).length) for (const title of titles) notice(`Done: ${title}`);
  if (fixed.length > 0) notice(`Changed ${fixed.join(', ')}. Review the change, then apply it to the cluster.`);
  for (const reason of heldBack) notice(reason);
  return fixed;
}
