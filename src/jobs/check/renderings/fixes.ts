// `--fix` tries each edit on the real renderer, since one value may serve many fields, and a base many patches.
import type { Finding } from '../../../model/finding';
import type { FixEdit } from '../../../model/findings/whole-fixes';
import { isError } from '../../../model/rule';
import type { SourceFile } from '../../../sources/plain/documents';
import { thoseThatPass } from '../../../sources/render/trials';
import { applyTextEdits, comparePositions, type TextEdit } from '../../../yaml/text';
import type { Judged } from './judge';
import { occurrencesIn } from './merge';
import type { RenderJob } from './render-job';
import { sideEffectsOf } from './side-effects';

/** Edits that are applied together or not at all. */
interface Candidate {
  readonly edits: readonly FixEdit[];
  /** It was proposed for what a rendering shows, so the rendering must get better. */
  readonly isForOutput: boolean;
}

/** Of the fixes for each document's text, and the safe ones of these findings, those that do the renderings no harm. */
export async function confirmedEdits(
  { uri, text }: SourceFile,
  ofDocuments: readonly (readonly FixEdit[])[],
  findings: readonly Finding[],
  { job, results }: { readonly job: RenderJob; readonly results: readonly Judged[] },
): Promise<FixEdit[]> {
  const editsOf = (some: readonly Candidate[]): FixEdit[] => some.flatMap(({ edits }) => edits);
  const candidates: Candidate[] = ofDocuments.map((edits) => ({ edits, isForOutput: false }));
  for (const { fixes = [] } of findings) {
    const fix = fixes.find(({ safe, edits }) => safe && Object.keys(edits).join() === uri);
    const edits = fix?.edits[uri]?.map((edit) => ({ ...edit, fix }));
    const others = editsOf(candidates);
    if (edits && !edits.some((edit) => others.some((other) => touch(edit, other))))
      candidates.push({ edits, isForOutput: true });
  }

  const renderings = results.map(({ rendering }) => rendering);
  let again: Promise<Judged[]> | undefined;
  const changesMore = async (before: Judged, after: Judged, index: number): Promise<boolean> => {
    const changed = sideEffectsOf(before, after);
    if (changed.length === 0) return false;
    // What a chart draws at random differs with no edit at all.
    const random = sideEffectsOf(before, (await (again ??= job.tryOut(renderings, uri, text)))[index] ?? before);
    return changed.some((path) => !random.includes(path));
  };
  const isSound = async (some: readonly Candidate[]): Promise<boolean> => {
    const tried = await job.tryOut(renderings, uri, applyTextEdits(text, editsOf(some)));
    const mended = some.filter(({ isForOutput }) => isForOutput).length;
    if (mended > 0 && occurrencesIn(tried).length > occurrencesIn(results).length - mended) return false;
    for (const [index, before] of results.entries()) {
      const after = tried[index];
      // Whatever shows once a failure is mended was there all along.
      if (!after || before.rendered.outcome !== 'rendered') continue;
      const known = new Set(harmIn(before));
      if (after.rendered.outcome !== 'rendered' || harmIn(after).some((harm) => !known.has(harm))) return false;
      if (await changesMore(before, after, index)) return false;
    }
    return true;
  };
  return editsOf(await thoseThatPass(candidates, isSound));
}

/** A patch that selects by version does nothing once its object has another. */
function harmIn(judged: Judged): string[] {
  return occurrencesIn([judged])
    .filter(({ finding }) => isError(finding) || finding.code === 'patch-unused')
    .map(({ finding: { code, message, object } }) => JSON.stringify([code, message, object?.kind]));
}

function touch({ range: a }: TextEdit, { range: b }: TextEdit): boolean {
  return comparePositions(a.start, b.end) <= 0 && comparePositions(b.start, a.end) <= 0;
}
