import { isDeepStrictEqual } from 'node:util';
import type { Problem } from '../../model/rule';
import type { Span } from '../../yaml/text';
import { itemsOf, nodeAt, type Path, type YamlDocument, type YamlEntry, type YamlNode } from '../../yaml/tree';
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
  return overridden.map((entry, index) => {
    const winner = index < MAX_COMPARED ? nodeAt(root, ...pathOfWinner(root, entry)) : undefined;
    const harmless = winner !== undefined && isDeepStrictEqual(valueOf(winner), valueOf(entry.value));
    return {
      code: 'duplicate-key',
      severity: harmless ? 'info' : 'warning',
      message: `"${entry.key}" is written again below, ${harmless ? 'and the last one counts' : 'so this value is dropped'}. Keep one.`,
      span: entry.keySpan,
    };
  });
}

/** The keys that a template prints twice with different values, so that the first is dropped. */
export function droppedKeys({ overridden, root }: YamlDocument): Problem[] {
  return overridden.slice(0, MAX_COMPARED).flatMap((entry): Problem | [] => {
    const path = pathOfWinner(root, entry);
    if (isDeepStrictEqual(valueOf(nodeAt(root, ...path)), valueOf(entry.value))) return [];
    const message = `"${entry.key}" is printed twice, and only the last value counts.`;
    return { code: 'duplicate-key', severity: 'warning', message, path, on: 'key' };
  });
}

/** The entry that replaced an overridden one is in the innermost map around it. */
function pathOfWinner(node: YamlNode | undefined, entry: YamlEntry): Path {
  const holds = ({ span }: YamlNode): boolean => span.start <= entry.keySpan.start && entry.keySpan.end <= span.end;
  const step =
    node?.type === 'map' ? node.entries.find(({ value }) => holds(value))?.key : itemsOf(node).findIndex(holds);
  return step === undefined || step === -1 ? [entry.key] : [step, ...pathOfWinner(nodeAt(node, step), entry)];
}
