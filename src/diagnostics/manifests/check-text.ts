import { isDeepStrictEqual } from 'node:util';
import { isBuiltInGroup } from '../../model/built-in-groups';
import { splitApiVersion } from '../../model/discovery';
import type { Problem } from '../../model/rule';
import { entryOf, type YamlDocument, type YamlNode } from '../../yaml/tree';
import { valueOf } from '../../yaml/value';
import { isClusterType } from './manifest';

/** Another template language, which YAML need not be able to read: ERB, Jinja, Terraform. */
const FOREIGN_TEMPLATE = /<%|\{%|^[ \t]*%\{/m;
/** Each comparison searches the tree. Further duplicates are all warnings. */
const MAX_COMPARED = 100;

export function syntaxProblems({ errors, text }: YamlDocument): Problem[] {
  return errors.flatMap(({ message, span, limit }): Problem[] => {
    if (limit) return [{ code: 'limit-exceeded', severity: 'error', message, span }];
    return [{ code: 'yaml-syntax', severity: FOREIGN_TEMPLATE.test(text) ? 'info' : 'error', message, span }];
  });
}

/** kubectl keeps the last of two equal keys without a word, so this is no error. */
export function duplicateKeys({ overridden, root }: YamlDocument): Problem[] {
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

/** For a document whose tree cannot be trusted: whether its text has an object's apiVersion and kind at the top. */
export function looksLikeManifest(text: string): boolean {
  // The top level of JSON is as deep as its first key. JSON on one line shows no levels.
  const [json, jsonIndent] = /^\{[ \t]{0,8}(?:\r?\n([ \t]{0,16}))?"/m.exec(text) ?? [];
  const jsonKey = jsonIndent === undefined ? '()"' : `^()${jsonIndent}"`;
  const start = json ? jsonKey : '^([ \\t]{0,4})["\']?';
  const find = (key: string): { indent: string; value: string } | undefined => {
    const pattern = new RegExp(`${start}${key}["']?(?::[ \\t]{0,8}| )["'[]?([\\w./-]*)`, 'gm');
    const found = [...text.matchAll(pattern)];
    const [, indent, value = ''] = found.find((match) => !match[1]) ?? found[0] ?? [];
    return indent === undefined ? undefined : { indent, value };
  };
  const [apiVersion, kind] = [find('apiVersion'), find('kind')];
  // One of the two may be the line that slipped.
  if (!apiVersion || !kind || (apiVersion.indent && kind.indent)) return false;
  const hasMetadata = json ? text.includes('"metadata"') : /^[ \t]?metadata\b/m.test(text);
  const isPlain = !apiVersion.indent && !kind.indent && isBuiltInGroup(splitApiVersion(apiVersion.value).group);
  return (hasMetadata || isPlain) && isClusterType(apiVersion.value, kind.value, hasMetadata);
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
