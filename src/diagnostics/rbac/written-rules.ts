import { itemsOf, nodeAt, type YamlDocument, type YamlNode } from '../../yaml/tree';
import { blocksAfter } from './go-template';
import type { Rule } from './policy';

/** A string, or the expression that stands for one. */
export function textOf(node: YamlNode | undefined): string | undefined {
  if (node?.type === 'unknown') return node.source;
  return node?.type === 'scalar' && typeof node.value === 'string' ? node.value : undefined;
}

/** One item of a `rules` list. Its expressions stay as written, and so match nothing. */
export function ruleOf(node: YamlNode, counts: (item: YamlNode) => boolean = () => true): Rule {
  const strings = (key: string): string[] =>
    itemsOf(nodeAt(node, key)).flatMap((item) => (counts(item) ? (textOf(item) ?? []) : []));
  const names = nodeAt(node, 'resourceNames');
  return {
    apiGroups: strings('apiGroups'),
    resources: strings('resources'),
    nonResourceURLs: strings('nonResourceURLs'),
    verbs: strings('verbs'),
    resourceNames: (names?.type === 'unknown' ? [names] : itemsOf(names)).flatMap((name) => textOf(name) ?? []),
  };
}

export function rulesOf(list: YamlNode | undefined): Rule[] {
  return itemsOf(list).map((item) => ruleOf(item));
}

/** The rules less what is inside a block that opens after `from`. A block around the whole role does not count. */
export function certainRulesOf(document: YamlDocument, list: YamlNode | undefined, from: number): Rule[] {
  if (!document.templated) return rulesOf(list);
  const inBlock = blocksAfter(document.text, from);
  return itemsOf(list).map((item) => ruleOf(item, ({ span }) => !inBlock(span.start)));
}
