import type { Fix } from '../../model/finding';
import type { FixEdit } from '../../model/findings/whole-fixes';
import type { ReadFile, SourceDocument } from '../../sources/plain/documents';
import { applySpanEdits, type SpanEdit } from '../../yaml/text';
import type { YamlFile } from '../../yaml/tree';
import type { DocumentResult } from './check-document';
import { compatibleEdits } from './safe-fixes';

/** One fix may uncover the next, as a switch of apiVersion does for the slips that the new schema finds. */
const MAX_PASSES = 5;

interface Checker {
  read(text: string, previous?: YamlFile): ReadFile;
  check(documents: readonly SourceDocument[]): Promise<DocumentResult[]>;
}

type Pass = readonly (SpanEdit & { readonly fix?: Fix })[];

/** Every safe fix, as edits of the text that do not overlap: a list for each document that has any. */
export async function fixAll(text: string, checker: Checker): Promise<FixEdit[][]> {
  const original = checker.read(text);
  const passes = original.documents.map((): Pass[] => []);
  let { yaml, documents } = original;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    // A document that the last pass left alone has nothing more to fix.
    const due = documents.filter((_, index) => passes[index]?.length === pass);
    const results = new Map((await checker.check(due)).map(({ findings }, index) => [due[index], findings]));
    const edits = documents.map((one) => {
      const safe = (results.get(one) ?? []).flatMap(({ fixes }) => fixes?.find((fix) => fix.safe) ?? []);
      return compatibleEdits(one.placed, safe).edits;
    });
    if (edits.every(({ length }) => length === 0)) break;
    for (const [index, some] of edits.entries()) if (some.length > 0) passes[index]?.push(some);
    const fixed = documents.map(({ placed }, index) => applySpanEdits(placed.document.text, edits[index] ?? []));
    ({ yaml, documents } = checker.read(fixed.join(''), yaml));
  }
  return original.documents
    .map(({ placed }, index) =>
      composed(placed.document.text, passes[index] ?? []).map((edit) => ({
        range: placed.locationOf(edit).range,
        newText: edit.text,
        fix: edit.fix,
      })),
    )
    .filter(({ length }) => length > 0);
}

/** The edits of several passes as edits of the first text. Those of one pass stay apart; more become one edit. */
function composed(before: string, passes: readonly Pass[]): Pass {
  if (passes.length < 2) return passes.flat();
  const after = passes.reduce(applySpanEdits, before);
  const start = Math.min(...passes.map((edits) => edits[0]?.start ?? 0));
  let [length, kept] = [before.length, before.length];
  for (const edits of passes) {
    kept = Math.min(kept, length - (edits.at(-1)?.end ?? 0));
    length += edits.reduce((sum, edit) => sum + edit.text.length - (edit.end - edit.start), 0);
  }
  return [{ start, end: before.length - kept, text: after.slice(start, after.length - kept) }];
}
