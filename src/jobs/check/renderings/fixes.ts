import type { Finding, Fix } from '../../../model/finding';
import { isError } from '../../../model/rule';
import type { SourceFile } from '../../../sources/plain/documents';
import { thoseThatPass } from '../../../sources/render/trials';
import { applyTextEdits, comparePositions, type TextEdit } from '../../../yaml/text';
import type { Judged } from './judge';
import { occurrencesIn } from './merge';
import type { RenderJob } from './render-job';

/**
 * The safe fixes that renderings propose for this file, beside the edits that are already `taken`. Each is tried on the
 * real renderer: it must end an error and bring none, since one value may serve fields of different types.
 */
export async function confirmedEdits(
  { uri, text }: SourceFile,
  findings: readonly Finding[],
  taken: readonly TextEdit[],
  { job, results }: { readonly job: RenderJob; readonly results: readonly Judged[] },
): Promise<TextEdit[]> {
  const editsOf = (fixes: readonly Fix[]): TextEdit[] => fixes.flatMap(({ edits }) => edits[uri] ?? []);
  const candidates: Fix[] = [];
  for (const { fixes = [] } of findings) {
    const fix = fixes.find(({ safe, edits }) => safe && Object.keys(edits).join() === uri);
    const others = [...taken, ...editsOf(candidates)];
    if (fix && !editsOf([fix]).some((edit) => others.some((other) => touch(edit, other)))) candidates.push(fix);
  }
  const renderings = results.map(({ rendering }) => rendering);
  const before = faultsIn(results);
  const isSound = async (fixes: readonly Fix[]): Promise<boolean> => {
    const tried = await job.tryOut(renderings, uri, applyTextEdits(text, editsOf(fixes)));
    const after = faultsIn(tried);
    const wasJudged = tried.every(
      ({ rendered }, index) => rendered.outcome !== 'unchecked' || results[index]?.rendered.outcome === 'unchecked',
    );
    return (
      wasJudged &&
      after.all <= before.all - fixes.length &&
      after.errors.every((error) => before.errors.includes(error))
    );
  };
  return editsOf(await thoseThatPass(candidates, isSound));
}

function faultsIn(results: readonly Judged[]): { all: number; errors: string[] } {
  const findings = occurrencesIn(results).map(({ finding }) => finding);
  return {
    all: findings.length,
    errors: findings.filter(isError).map(({ code, message, object }) => JSON.stringify([code, message, object?.kind])),
  };
}

function touch({ range: a }: TextEdit, { range: b }: TextEdit): boolean {
  return comparePositions(a.start, b.end) <= 0 && comparePositions(b.start, a.end) <= 0;
}
