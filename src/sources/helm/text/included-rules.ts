import { type Change, Expression } from '../../../model/change';
import { groupBy } from '../../../model/group-by';
import type { KubeObject } from '../../../model/object';
import type { FileEdit, Location, Origin, Part } from '../../../model/origin';
import { parseYaml } from '../../../yaml/parse/parse';
import { codeOf, scanActions } from '../../../yaml/template/actions';
import type { Position } from '../../../yaml/text';
import { entryOf, itemsOf, nodeAt, type Path, type YamlList, type YamlNode } from '../../../yaml/tree';
import { withNodeAt } from '../../../yaml/value';
import type { WrittenObject } from '../../plain/objects';
import { type NamedFile, PlacedDocument } from '../../plain/placed-document';
import { TextOrigin } from '../../plain/text-origin';
import { blocksOf } from './blocks';
import type { ChartScope } from './names';

/** What a chart's templates take their names and lists from. */
export interface Chart extends ChartScope {
  readonly valuesFile?: PlacedDocument;
  readonly defines: ReadonlyMap<string, Define>;
}

/** A named template. */
export interface Define {
  readonly source: NamedFile;
  readonly body: string;
  readonly start: Position;
}

/** A path in some document of the chart. */
interface WrittenAt {
  readonly origin: TextOrigin;
  readonly path: Path;
}

/** A list that a role's template takes from the chart's values or from a named template. */
interface IncludedList extends WrittenAt {
  /** Of the action that includes it, in the role's document. */
  readonly at: number;
}

const RULES = ['rules'];

/**
 * A role with all its `rules`, wherever the chart keeps them. A value in them is `conditional` only if it may be left
 * out while the role itself is rendered. Any other object is returned as it is.
 */
export function withIncludedRules(template: WrittenObject, chart?: Chart): KubeObject {
  const { kind, root, origin, templated } = template;
  if (!templated || (kind !== 'Role' && kind !== 'ClusterRole')) return template;
  const own: WrittenAt = { origin, path: RULES };
  const { text } = origin.placed.document;
  const start = startOf(own);
  // A `with` that names the list may open above its key.
  const included = chart
    ? includedLists(text, chart, Math.min(start, entryOf(root, 'metadata')?.keySpan.end ?? start))
    : [];

  const blockAt = blocksOf(text);
  // The block around a list from the values mostly just tests whether there is one.
  const isOptional = (list: IncludedList): boolean =>
    list.origin.placed !== chart?.valuesFile && blockAt(list.at).opened >= start;
  const rules = [...rulesIn(own, false), ...included.flatMap((list) => rulesIn(list, isOptional(list)))];

  const lists = nodeAt(root, ...RULES)?.type === 'list' ? [own] : included;
  const growing = lists.find((list) => itemsAt(list).length > 0) ?? lists[0];
  const items = rules.map(({ node }) => node);
  const list: YamlList = { type: 'list', items, span: root.span, conditional: false, flow: false, open: true };
  return { ...template, root: withNodeAt(root, RULES, list), origin: new RoleOrigin(origin, rules, growing) };
}

/** Leads from a role's `rules` to the template, the values file or the named template that holds each. */
class RoleOrigin implements Origin {
  constructor(
    private readonly template: TextOrigin,
    private readonly rules: readonly WrittenAt[],
    /** The list that takes new rules. Absent where expressions compute them all. */
    private readonly growing: WrittenAt | undefined,
  ) {}

  locate(path: Path, on?: Part): Location | undefined {
    const source = this.sourceOf(path);
    return source?.origin.locate(source.path, on);
  }

  edit(changes: readonly Change[]): FileEdit[] | undefined {
    const led = changes.flatMap((change) => {
      const source = this.sourceOf(change.path);
      return source ? { origin: source.origin, change: { ...change, path: source.path } } : [];
    });
    const edits = [...groupBy(led, ({ origin }) => [origin])].map(([origin, some]) =>
      origin.edit(some.map(({ change }) => change)),
    );
    return led.length === changes.length && edits.every((some) => some !== undefined) ? edits.flat() : undefined;
  }

  spellingAt(path: Path): string | Expression | undefined {
    const source = this.sourceOf(path);
    return source?.origin.spellingAt(source.path);
  }

  private sourceOf(path: Path): WrittenAt | undefined {
    const [key, index, ...rest] = path;
    if (key !== 'rules') return { origin: this.template, path };
    if (typeof index !== 'number') return this.growing;
    const rule = this.rules[index];
    return rule && { origin: rule.origin, path: [...rule.path, ...rest] };
  }
}

function itemsAt({ origin, path }: WrittenAt): readonly YamlNode[] {
  return itemsOf(nodeAt(origin.root, ...path));
}

/** Where the list's key ends, or else where its role or named template starts. */
function startOf({ origin: { root }, path }: WrittenAt): number {
  const [map, key] = [nodeAt(root, ...path.slice(0, -1)), path.at(-1)];
  return typeof key === 'string' ? ((entryOf(map, key) ?? entryOf(map, 'metadata'))?.keySpan.end ?? 0) : 0;
}

function rulesIn(list: WrittenAt, isOptional: boolean): (WrittenAt & { readonly node: YamlNode })[] {
  const { text, templated } = list.origin.placed.document;
  const [blockAt, start] = [blocksOf(templated ? text : ''), startOf(list)];
  const marked = (node: YamlNode): YamlNode => {
    const conditional = isOptional || blockAt(node.span.start).opened >= start;
    if (node.type === 'list') return { ...node, conditional, items: node.items.map(marked) };
    if (node.type !== 'map') return { ...node, conditional };
    return { ...node, conditional, entries: node.entries.map((entry) => ({ ...entry, value: marked(entry.value) })) };
  };
  return itemsAt(list).map((item, index) => ({ origin: list.origin, path: [...list.path, index], node: marked(item) }));
}

function includedLists(template: string, chart: Chart, from: number): IncludedList[] {
  return scanActions(template).flatMap((action) => {
    const code = codeOf(template, action);
    if (action.start < from || code.startsWith('if')) return [];
    const name = /\b(?:include|template) "([^"]+)"/.exec(code)?.[1];
    const path = /\.Values\.([\w.]+)/.exec(code)?.[1]?.split('.');
    const list = inDefine(name === undefined ? undefined : chart.defines.get(name)) ?? (path && inValues(chart, path));
    return list ? { ...list, at: action.start } : [];
  });
}

function inValues({ valuesFile }: Chart, path: readonly string[]): WrittenAt | undefined {
  const root = valuesFile?.document.root;
  if (!root) return undefined;
  const list = { origin: new TextOrigin(valuesFile, root), path };
  return holdsRules(list) || (nodeAt(root, ...path)?.type === 'list' && /rules$/i.test(path.at(-1) ?? ''))
    ? list
    : undefined;
}

function inDefine(define: Define | undefined): WrittenAt | undefined {
  if (!define?.body.includes('verbs')) return undefined;
  const document = parseYaml(define.body, { template: true }).documents[0]?.document;
  if (!document?.root) return undefined;
  const origin = new TextOrigin(new PlacedDocument(define.source, document, define.start), document.root);
  const list = { origin, path: document.root.type === 'map' ? RULES : [] };
  return holdsRules(list) ? list : undefined;
}

function holdsRules(list: WrittenAt): boolean {
  return itemsAt(list).some((item) => entryOf(item, 'verbs'));
}
