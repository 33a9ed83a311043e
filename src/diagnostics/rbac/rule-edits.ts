import { groupBy } from '../../model/group-by';
import { Rewrite } from '../../yaml/edit/rewrite';
import type { SpanEdit } from '../../yaml/text';
import { entryOf, type YamlDocument, type YamlMap, type YamlNode } from '../../yaml/tree';
import { isUrl, type Permission, type Rule } from './policy';

/** Where a list of rules stands in its document. */
export interface RulesNode {
  /** The map that holds them under `key`. Absent where the list is a whole template. */
  readonly holder?: { readonly map: YamlMap; readonly key: string };
  readonly node: YamlNode | undefined;
}

/** The fewest rules that hold these pairs of verb and resource, and no other. */
export function leastRules(permissions: readonly Permission[]): Rule[] {
  const byResource = [...groupBy(permissions, ({ group, resource }) => [`${group} ${resource}`]).values()].flatMap(
    (same) => same.slice(0, 1).map((first) => ({ ...first, verbs: [...new Set(same.map(({ verb }) => verb))].sort() })),
  );
  const alike = groupBy(byResource, (target) => [`${isUrl(target) ? '/' : target.group} ${target.verbs.join()}`]);
  return [...alike.values()].flatMap((same) =>
    same.slice(0, 1).map((first) => {
      const resources = same.map(({ resource }) => resource);
      const { group, verbs } = first;
      return isUrl(first) ? { nonResourceURLs: resources, verbs } : { apiGroups: [group], resources, verbs };
    }),
  );
}

/** Where the list's key stands, or else where its role or template starts. */
export function startOf({ holder }: RulesNode): number {
  return (entryOf(holder?.map, holder?.key ?? '') ?? entryOf(holder?.map, 'metadata'))?.keySpan.end ?? 0;
}

/** Adds rules after the others and outside every conditional. An existing rule is never widened. */
export function addRules(document: YamlDocument, { node, holder }: RulesNode, rules: readonly Rule[]): SpanEdit[] {
  const rewrite = new Rewrite(document);
  if (node?.type === 'list') for (const rule of rules) rewrite.append(node, rule);
  else if (holder && rules.length > 0) rewrite.set(holder.map, holder.key, rules);
  return rewrite.edits() ?? [];
}
