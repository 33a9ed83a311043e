import { applySpanEdits, Lines, shifted, type TextEdit } from '../../yaml/text';
import type { Fix } from '../finding';

/** The edits that have the same `fix` belong together. */
export interface FixEdit extends TextEdit {
  readonly fix?: Fix;
}

/**
 * One edit for each fix, or for several that are written into one another. An editor's preview has a tick box for each
 * edit, and half of a migration is worse than none.
 */
export function asWholeFixes(text: string, edits: readonly FixEdit[]): TextEdit[] {
  const lines = new Lines(text);
  const inOrder = edits
    .map(({ range, newText, fix }) => ({ ...lines.spanOf(range), text: newText, fix }))
    .sort((a, b) => a.start - b.start || a.end - b.end);
  const lastOf = new Map(inOrder.map(({ fix }, index) => [fix, index]));
  const joined: TextEdit[] = [];
  let [first, last] = [0, 0];
  for (const [index, { fix, end }] of inOrder.entries()) {
    last = Math.max(last, (fix && lastOf.get(fix)) ?? index);
    if (index < last) continue;
    const parts = inOrder.slice(first, index + 1);
    const start = parts[0]?.start ?? end;
    const newText = applySpanEdits(text.slice(start, end), shifted(parts, -start));
    joined.push({ range: lines.rangeOf({ start, end }), newText });
    first = index + 1;
  }
  return joined;
}
