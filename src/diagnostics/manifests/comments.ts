import type { Problem } from '../../model/rule';
import { Lines } from '../../yaml/text';

const IGNORE = /#[ \t]{0,8}kube-triage-ignore:([\w \t,-]*)/g;
const PARTIAL = /#[ \t]{0,8}kube-triage:[ \t]{0,8}partial\b/;
/** ytt writes its expressions as comments, so the YAML around them has gaps. */
const YTT = /(?:^|[ \t])#@(?: |overlay\/|data\/)/m;

export function marksPartial(text: string): boolean {
  return (text.includes('kube-triage:') && PARTIAL.test(text)) || (text.includes('#@') && YTT.test(text));
}

/** Drops what `# kube-triage-ignore: CODE` silences, on the comment's line or the next. */
export function withoutIgnored<T extends Problem>(text: string, problems: readonly T[]): readonly T[] {
  if (problems.length === 0 || !text.includes('kube-triage-ignore')) return problems;
  const lines = new Lines(text);
  const ignored = new Set<string>();
  for (const { index, 1: codes = '' } of text.matchAll(IGNORE)) {
    const { line } = lines.positionAt(index);
    for (const code of codes.split(/[ \t,]+/)) ignored.add(`${line} ${code}`).add(`${line + 1} ${code}`);
  }
  return problems.filter(({ span, code }) => !ignored.has(`${lines.positionAt(span.start).line} ${code}`));
}
