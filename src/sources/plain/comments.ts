import type { Finding } from '../../model/finding';
import { PlacedDocument } from './placed-document';

const IGNORE = /#[ \t]{0,8}kube-triage-ignore:([\w \t,-]*)/g;
const PARTIAL = /#[ \t]{0,8}kube-triage:[ \t]{0,8}partial\b/;
/** ytt writes its expressions as comments, so the YAML around them has gaps. */
const YTT = /(?:^|[ \t])#@(?: |overlay\/|data\/)/m;

export function marksPartial(text: string): boolean {
  return (text.includes('kube-triage:') && PARTIAL.test(text)) || (text.includes('#@') && YTT.test(text));
}

/** Drops what `# kube-triage-ignore: CODE` silences, on the comment's line or the next. */
export function withoutIgnored(placed: PlacedDocument, findings: readonly Finding[]): readonly Finding[] {
  const { text } = placed.document;
  if (findings.length === 0 || !text.includes('kube-triage-ignore')) return findings;
  const ignored = new Set<string>();
  for (const { index, 1: codes = '' } of text.matchAll(IGNORE)) {
    const { line } = placed.locationOf({ start: index, end: index }).range.start;
    for (const code of codes.split(/[ \t,]+/)) ignored.add(`${line} ${code}`).add(`${line + 1} ${code}`);
  }
  return findings.filter(({ range, code }) => !range || !ignored.has(`${range.start.line} ${code}`));
}
