import { parseYaml } from '../../yaml/parse/parse';
import { entryOf, itemsOf, nodeAt, stringAt, type YamlEntry, type YamlMap, type YamlNode } from '../../yaml/tree';
import { type ChartScope, resolveName } from './chart-names';
import { actionsOf, blocksAfter } from './go-template';
import type { Named } from './policy';
import { startOf } from './rule-edits';
import type { Bundle, Place, RuleList, SourceBinding, SourceObject, SourceRole, SourceWorkload } from './source';
import { certainRulesOf, rulesOf, textOf } from './written-rules';

export interface WrittenObject {
  readonly place: Place;
  readonly root: YamlMap;
}

export interface Chart extends ChartScope {
  readonly valuesFile?: Place;
  readonly defines: ReadonlyMap<string, Define>;
}

/** A named template. `offset` is that of its body in the file. */
export interface Define extends Omit<Place, 'document'> {
  readonly body: string;
}

const WORKLOAD_KINDS = [
  'Deployment',
  'StatefulSet',
  'DaemonSet',
  'ReplicaSet',
  'DeploymentConfig',
  'Job',
  'CronJob',
  'Pod',
];
/** A name's variables are looked for this far into its file, and into its document. */
const MAX_PREAMBLE = 10_000;
const ROLE_KINDS = ['Role', 'ClusterRole'];
const BINDING_KINDS = ['RoleBinding', 'ClusterRoleBinding'];
export const BUNDLE_KINDS = [...ROLE_KINDS, ...BINDING_KINDS, 'ServiceAccount', ...WORKLOAD_KINDS];

export function bundleOf(objects: readonly WrittenObject[], chart?: Chart): Bundle {
  const usesTwins = objects.some(({ root }) => kindsIn(root).length > 1);
  const read = objects.map((object) => {
    const { text: file, offset, document } = object.place;
    const preamble = file.slice(0, Math.min(offset, MAX_PREAMBLE)) + document.text.slice(0, MAX_PREAMBLE);
    const resolve = (node: YamlNode | undefined): string | undefined => {
      const text = textOf(node);
      return chart && text?.includes('{{') ? resolveName(text, chart, preamble) : text;
    };
    const named = (node: YamlNode | undefined, kind = kindOf(node, resolve, usesTwins)): Named => ({
      kind,
      name: resolve(nodeAt(node, 'name')) ?? '',
      namespace: kind.startsWith('Cluster') ? undefined : resolve(nodeAt(node, 'namespace')),
    });
    const source: SourceObject = {
      ...object,
      ...named(nodeAt(object.root, 'metadata'), kindOf(object.root, resolve, usesTwins)),
    };
    return { source, resolve, named };
  });
  const ofKinds = (kinds: readonly string[]): typeof read => read.filter(({ source }) => kinds.includes(source.kind));

  return {
    chart: chart?.name,
    roles: ofKinds(ROLE_KINDS).map(({ source }) => roleOf(source, chart)),
    bindings: ofKinds(BINDING_KINDS).map(({ source, named }): SourceBinding => ({
      ...source,
      roleRef: named(nodeAt(source.root, 'roleRef')),
      subjects: itemsOf(nodeAt(source.root, 'subjects')).map((subject) => named(subject)),
    })),
    accounts: ofKinds(['ServiceAccount']).map(({ source }) => source),
    workloads: ofKinds(WORKLOAD_KINDS).flatMap(({ source, resolve }): SourceWorkload | [] => {
      const spec = nodeAt(source.root, 'spec');
      const template = nodeAt(nodeAt(spec, 'jobTemplate', 'spec') ?? spec, 'template', 'spec');
      const podSpec = source.kind === 'Pod' ? spec : template;
      if (podSpec?.type !== 'map') return [];
      return { ...source, podSpec, account: resolve(accountNodeOf(podSpec)) ?? 'default' };
    }),
  };
}

/** An aggregated ClusterRole has the rules of the roles that it selects. */
export function withAggregation(bundle: Bundle): Bundle {
  const selects = (selector: YamlNode, { kind, root }: SourceRole): boolean => {
    const labels = nodeAt(selector, 'matchLabels');
    const matches = ({ key, value }: YamlEntry): boolean =>
      textOf(nodeAt(root, 'metadata', 'labels', key)) === textOf(value);
    return kind === 'ClusterRole' && labels?.type === 'map' && labels.entries.every(matches);
  };
  const roles = bundle.roles.map((role) => {
    const selectors = itemsOf(nodeAt(role.root, 'aggregationRule', 'clusterRoleSelectors'));
    if (selectors.length === 0) return role;
    const parts = bundle.roles.filter((part) => selectors.some((selector) => selects(selector, part)));
    return {
      ...role,
      rules: parts.flatMap(({ rules }) => rules),
      certainRules: parts.flatMap((part) => part.certainRules),
    };
  });
  return { ...bundle, roles };
}

export function accountNodeOf(podSpec: YamlMap): YamlNode | undefined {
  return nodeAt(podSpec, 'serviceAccountName') ?? nodeAt(podSpec, 'serviceAccount');
}

function kindsIn(node: YamlNode | undefined): YamlNode[] {
  return node?.type === 'map' ? node.entries.flatMap(({ key, value }) => (key === 'kind' ? value : [])) : [];
}

/**
 * Where an `if` chooses between the lines `kind: Role` and `kind: ClusterRole`, the cluster-wide twin serves for both.
 * That chart's computed kinds follow suit, or its bindings would miss its roles.
 */
function kindOf(
  node: YamlNode | undefined,
  resolve: (node: YamlNode) => string | undefined,
  usesTwins: boolean,
): string {
  const kinds = kindsIn(node).map((value) => {
    const kind = resolve(value) ?? '';
    return usesTwins && kind !== stringAt(value) ? kind.replace(/^Role/, 'ClusterRole') : kind;
  });
  return kinds.find((kind) => kind.startsWith('Cluster')) ?? kinds[0] ?? '';
}

function roleOf(source: SourceObject, chart: Chart | undefined): SourceRole {
  const { place, root } = source;
  const own: RuleList = { place, holder: { map: root, key: 'rules' }, node: nodeAt(root, 'rules') };
  const start = startOf(own);
  const inBlock = blocksAfter(chart ? place.document.text : '', start);
  // A `with` that names the list may open above its key.
  const from = Math.min(start, entryOf(root, 'metadata')?.keySpan.end ?? start);
  const included = chart ? includedLists(place.document.text, chart, from) : [];
  const isComputed = own.node?.type === 'unknown' || (place.document.templated && own.node?.type !== 'list');
  const places = itemsOf(own.node).length > 0 || !isComputed ? [own] : included.map(({ list }) => list);
  // A list from the values is mostly wrapped in a test of whether there is one.
  const certain = included.filter(({ list, at }) => list.place === chart?.valuesFile || !inBlock(at));
  return {
    ...source,
    rules: [own, ...included.map(({ list }) => list)].flatMap(({ node }) => rulesOf(node)),
    certainRules: [own, ...certain.map(({ list }) => list)].flatMap((list) =>
      certainRulesOf(list.place.document, list.node, startOf(list)),
    ),
    list: entryOf(root, 'aggregationRule') ? undefined : (places.find(({ node }) => itemsOf(node).length) ?? places[0]),
  };
}

/** The rule lists that a role's template takes from the chart's values and from named templates. */
function includedLists(template: string, chart: Chart, from: number): { list: RuleList; at: number }[] {
  const holdsRules = (node: YamlNode | undefined): boolean => itemsOf(node).some((item) => entryOf(item, 'verbs'));

  function inValues(path: readonly string[]): RuleList | undefined {
    const map = nodeAt(chart.valuesFile?.document.root, ...path.slice(0, -1));
    const key = path.at(-1) ?? '';
    const node = nodeAt(map, key);
    const fits = holdsRules(node) || (node?.type === 'list' && /rules$/i.test(key));
    return fits && chart.valuesFile && map?.type === 'map'
      ? { place: chart.valuesFile, holder: { map, key }, node }
      : undefined;
  }

  function inDefine(name: string): RuleList | undefined {
    const define = chart.defines.get(name);
    const parsed = define?.body.includes('verbs') ? parseYaml(define.body, { template: true }).documents[0] : undefined;
    if (!define || !parsed) return undefined;
    const { root } = parsed.document;
    const place = { ...define, document: parsed.document, offset: define.offset + parsed.offset };
    const list: RuleList =
      root?.type === 'map'
        ? { place, holder: { map: root, key: 'rules' }, node: nodeAt(root, 'rules') }
        : { place, node: root };
    return holdsRules(list.node) ? list : undefined;
  }

  return actionsOf(template).flatMap(({ start, code }) => {
    if (start < from || code.startsWith('if')) return [];
    const path = /\.Values\.([\w.]+)/.exec(code)?.[1];
    const name = /\b(?:include|template) "([^"]+)"/.exec(code)?.[1];
    const list = (name === undefined ? undefined : inDefine(name)) ?? inValues(path?.split('.') ?? []);
    return list ? { list, at: start } : [];
  });
}
