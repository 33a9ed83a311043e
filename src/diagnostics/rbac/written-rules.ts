import { itemsOf, nodeAt, textAt, type YamlNode } from '../../yaml/tree';
import type { Rule } from './policy';

/** One item of a `rules` list. Its expressions stay as written, and so match nothing. */
export function ruleOf(node: YamlNode, counts: (item: YamlNode) => boolean = () => true): Rule {
  const strings = (key: string): string[] =>
    itemsOf(nodeAt(node, key)).flatMap((item) => (counts(item) ? (textAt(item) ?? []) : []));
  const names = nodeAt(node, 'resourceNames');
  return {
    apiGroups: strings('apiGroups'),
    resources: strings('resources'),
    nonResourceURLs: strings('nonResourceURLs'),
    verbs: strings('verbs'),
    resourceNames: (names?.type === 'unknown' ? [names] : itemsOf(names)).flatMap((name) => textAt(name) ?? []),
  };
}

// Every overlay of a base has the same lists.
const rulesByList = new WeakMap<YamlNode, readonly Rule[]>();

export function rulesOf(list: YamlNode | undefined): readonly Rule[] {
  if (!list) return [];
  const rules = rulesByList.get(list) ?? itemsOf(list).map((item) => ruleOf(item));
  rulesByList.set(list, rules);
  return rules;
}

/** The rules less what a template writes only with some values. */
export function certainRulesOf(list: YamlNode | undefined): readonly Rule[] {
  return itemsOf(list).map((item) => ruleOf(item, ({ conditional }) => !conditional));
}
