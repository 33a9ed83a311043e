import type { Finding, Fix } from '../finding';
import type { Range } from '../../yaml/text';

/** The findings of a document that has moved down by some lines. All their ranges and edits lie within the document. */
export function movedBy(lines: number, findings: readonly Finding[]): readonly Finding[] {
  if (lines === 0 || findings.length === 0) return findings;
  const moved = ({ start, end }: Range): Range => ({
    start: { ...start, line: start.line + lines },
    end: { ...end, line: end.line + lines },
  });
  const movedFix = (fix: Fix): Fix => {
    const edits = Object.entries(fix.edits).map(
      ([uri, some]) => [uri, some.map((edit) => ({ ...edit, range: moved(edit.range) }))] as const,
    );
    return { ...fix, edits: Object.fromEntries(edits) };
  };
  return findings.map((finding) => ({
    ...finding,
    range: finding.range && moved(finding.range),
    fixes: finding.fixes?.map(movedFix),
  }));
}
