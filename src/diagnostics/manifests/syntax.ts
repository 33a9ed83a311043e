import { isDeepStrictEqual } from 'node:util';
import type { Problem } from '../../model/rule';
import type { Span } from '../../yaml/text';
import { entryOf, type YamlDocument, type YamlNode } from '../../yaml/tree';
import { valueOf } from '../../yaml/value';

/** Another template language, which YAML need not be able to read: ERB, Jinja, Terraform. */
const FOREIGN_TEMPLATE = /<%|\{%|^[ \t]*%\{/m;
/** Comparing two values of a key costs a search of the tree. Past this many, duplicates are warnings without it. */
const MAX_COMPARED = 100;

/** A fault of a document's text. Its span has no path, because the tree lacks that part. */
export interface TextProblem extends Pick<Problem, 'code' | 'severity' | 'message'> {
  readonly span: Span;
}

export function syntaxProblems({ errors, text }: YamlDocument): TextProblem[] {
  return errors.flatMap(({ message, span, limit }): TextProblem[] => {
    if (limit) return [{ code: 'limit-exceeded', severity: 'error', message, span }];
    return [{ code: 'yaml-syntax', severity: FOREIGN_TEMPLATE.test(text) ? 'info' : 'error', message, span }];
  });
}

/** kubectl keeps the last of two equal keys without a word, so this is no error. */
export function duplicateKeys({ overridden, root }: YamlDocument): TextProblem[] {
  const winners = overridden.length > 0 ? winnersIn(root, overridden) : undefined;
  return overridden.map((entry) => {
    const winner = winners?.get(entry);
    const harmless = winner !== undefined && isDeepStrictEqual(valueOf(winner), valueOf(entry.value));
    return {
      code: 'duplicate-key',
      severity: harmless ? 'info' : 'warning',
      message: `"${entry.key}" is written again below, ${harmless ? 'and the last one counts' : 'so this value is dropped'}. Keep one.`,
      span: entry.keySpan,
    };
  });
}

/** The value that replaced each overridden entry: that of the innermost map around it. */
function winnersIn(root: YamlNode | undefined, overridden: YamlDocument['overridden']): Map<object, YamlNode> {
  const winners = new Map<object, YamlNode>();
  for (const entry of overridden.slice(0, MAX_COMPARED)) {
    const holds = ({ span }: YamlNode): boolean => span.start <= entry.keySpan.start && entry.keySpan.end <= span.end;
    let around: YamlNode | undefined;
    for (let node = root; node; node = childrenOf(node).find(holds)) around = node;
    const winner = entryOf(around, entry.key)?.value;
    if (winner) winners.set(entry, winner);
  }
  return winners;
}

function childrenOf(node: YamlNode): readonly YamlNode[] {
  return node.type === 'map' ? node.entries.map(({ value }) => value) : node.type === 'list' ? node.items : [];
}
