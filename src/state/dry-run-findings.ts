import type { DryRunResult } from '../jobs/check/dry-run/dry-run';
import { describeSkipped, type Skipped } from '../jobs/check/dry-run/skipped';
import type { Triage } from '../jobs/triage';
import { assertExpected } from '../model/errors';
import type { Finding } from '../model/finding';
import { groupBy } from '../model/group-by';
import { idOf } from '../model/id';
import type { SourceFile } from '../sources/plain/documents';
import type { Range } from '../yaml/text';
import { FIRST_CHARACTER, needsRendering } from './unchecked-notes';

/** What a saved file shows of its dry run: the server's answer, and a note for all that went without one. */
export async function dryRunFindings(triage: Triage, source: SourceFile): Promise<Finding[]> {
  const { manifests } = triage;
  try {
    const checked = await manifests.check(source);
    const result = await manifests.startDryRun().of(source, checked);
    // The status item says when the cluster as a whole cannot be used.
    if (triage.status.problem) return [];
    const renderings = checked.renderings.map(({ rendering }) => rendering);
    return shownIn(source.uri, result, needsRendering(source.uri, renderings));
  } catch (error) {
    assertExpected(error);
    return triage.status.problem ? [] : [note(`The dry run got no answer: ${error.message}`)];
  }
}

/** A chart's or an overlay's own file shows the results for all its objects. Any other file shows only its own. */
function shownIn(uri: string, { findings, elsewhere, skipped }: DryRunResult, showsAll: boolean): Finding[] {
  const rangeOf = ({ subject }: Skipped): Range | undefined => {
    const location = typeof subject === 'string' ? undefined : subject.origin.locate(['kind'], 'value');
    return location?.uri === uri ? location.range : undefined;
  };
  // A refusal for want of a permission is a finding already.
  const heard = skipped.filter((one) => one.reason !== 'refused' && (showsAll || rangeOf(one)));
  const notes = [...groupBy(heard, ({ reason }) => [reason]).values()].flatMap((some) =>
    describeSkipped(some).map((message) => note(message, some.map(rangeOf).find(Boolean))),
  );
  const pointers = (showsAll ? elsewhere : []).map(({ location, ...finding }) => ({
    ...finding,
    message: `${location.file}:${location.range.start.line + 1}: ${finding.message}`,
    range: FIRST_CHARACTER,
    related: [{ uri: location.uri, range: location.range, message: 'It comes from here.' }],
  }));
  return [...findings, ...pointers, ...notes];
}

function note(message: string, range = FIRST_CHARACTER): Finding {
  return { id: idOf(message), code: 'rejected-by-server', severity: 'info', message, range };
}
