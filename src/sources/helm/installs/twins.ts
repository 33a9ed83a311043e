// A rendered object has the true names. Its twin, the same object as read from its template's text, knows how they are
// spelt there, and what other values would add.
import { best, fitOf } from '../../../diagnostics/rbac/name-patterns';
import { type KubeObject, withRoot } from '../../../model/object';
import type { Origin } from '../../../model/origin';
import { itemsOf, nodeAt, type YamlList, type YamlNode } from '../../../yaml/tree';
import { withNodeAt } from '../../../yaml/value';

/** Among the objects that are written in its template. Undefined where that is in doubt. */
export function twinOf(printed: KubeObject, written: readonly KubeObject[]): KubeObject | undefined {
  // One template often prints a Role or a ClusterRole, as the values say.
  const alike = written.filter(({ kind }) => kind.replace(/^Cluster/, '') === printed.kind.replace(/^Cluster/, ''));
  const byName = best(alike, ({ name = '' }) => fitOf(name, printed.name ?? ''));
  const [twin, other] = best(byName, ({ kind }) => Number(kind === printed.kind));
  return other ? undefined : twin;
}

export function withTwin(printed: KubeObject, twin: KubeObject | undefined): KubeObject {
  const subjectCount = ({ root }: KubeObject): number => itemsOf(nodeAt(root, 'subjects')).length;
  const written = twin && subjectCount(twin) === subjectCount(printed) ? twin.origin : undefined;
  const origin: Origin = {
    // Rules have many words in common, so only a whole one shows which value it comes from.
    locate: (path, on) =>
      path[0] === 'rules' ? printed.origin.locate(path.slice(0, 2)) : (written ?? printed.origin).locate(path, on),
    // A value that spells one name mostly spells others too, so only the template is edited.
    edit: (changes) => written?.edit(changes),
    spellingAt: (path) => written?.spellingAt(path),
  };
  const optional = itemsOf(nodeAt(twin?.root, 'rules')).filter(hasConditional).map(asConditional);
  if (optional.length === 0) return { ...printed, origin };
  const { root } = printed;
  const items = [...itemsOf(nodeAt(root, 'rules')), ...optional];
  const rules: YamlList = { type: 'list', items, span: root.span, conditional: false, flow: false, open: true };
  return withRoot({ ...printed, origin, templated: true }, withNodeAt(root, ['rules'], rules));
}

function hasConditional(node: YamlNode): boolean {
  const children = node.type === 'map' ? node.entries.map(({ value }) => value) : itemsOf(node);
  return node.conditional || children.some(hasConditional);
}

function asConditional(node: YamlNode): YamlNode {
  if (node.type === 'list') return { ...node, conditional: true, items: node.items.map(asConditional) };
  if (node.type !== 'map') return { ...node, conditional: true };
  const entries = node.entries.map((entry) => ({ ...entry, value: asConditional(entry.value) }));
  return { ...node, conditional: true, entries };
}
