// Where does a rendered role take a new rule? Each list that might be the place is given a marker rule, by the edit
// that a fix would make, and the files are rendered again. The list whose marker turns up in the role is the place.
import { isDeepStrictEqual } from 'node:util';
import type { Change, Expression } from '../../model/change';
import { groupBy } from '../../model/group-by';
import type { KubeObject } from '../../model/object';
import type { FileEdit, Location, Origin, Part } from '../../model/origin';
import { applyTextEdits } from '../../yaml/text';
import { entryOf, itemsOf, nodeAt, type Path, stringAt, type YamlNode } from '../../yaml/tree';
import { writtenValueOf } from '../../yaml/value';
import type { Files } from '../files/files';
import type { Rendered } from './rendering';
import { SourceTexts } from './source-texts';
import { thoseThatPass } from './trials';

const MARKER_GROUP = /^m(\d+)\.marker\.invalid$/;

/** A list of RBAC rules in the user's files. */
export interface RuleList {
  /** For a list that is not written yet, the map that it would go in. */
  readonly location: Location;
  /** Tells apart the lists that are not written yet. */
  readonly spelling?: Expression;
  append(rules: readonly unknown[]): FileEdit[] | undefined;
}

/** A rendering that succeeded, and the means to try it with other files. */
export interface Trial {
  readonly rendered: Rendered;
  readonly files: Files;
  renderAgain(texts: SourceTexts): Promise<Rendered>;
}

export function isRole({ kind }: Pick<KubeObject, 'kind'>): boolean {
  return kind === 'Role' || kind === 'ClusterRole';
}

/** The cluster overwrites the rules of an aggregated role. */
export function takesRules(object: KubeObject): boolean {
  return isRole(object) && !entryOf(object.root, 'aggregationRule');
}

export function ruleListAt(origin: Origin, path: Path): RuleList[] {
  const location = origin.locate(path, 'value');
  return location ? [{ location, append: (values) => origin.edit([{ op: 'append', path, values }]) }] : [];
}

/**
 * The list that takes new rules, for each of the roles that has one. Earlier lists are preferred. A list that other
 * roles print too is chosen for all of them or for none, so that a fix can name everyone who gains by it.
 */
export async function chooseLists(
  lists: readonly RuleList[],
  roles: readonly KubeObject[],
  trial: Trial,
): Promise<Map<KubeObject, RuleList>> {
  const chosen = new Map<KubeObject, RuleList>();
  if (roles.length === 0) return chosen;
  const marked = lists.flatMap((list, index) => {
    const edits = list.append([{ apiGroups: [`m${index}.marker.invalid`], resources: ['markers'], verbs: ['get'] }]);
    return edits ? { index, edits } : [];
  });
  const printers = new Map<number, KubeObject[]>();
  await thoseThatPass(marked, async (some) => {
    // Two new keys at one place may be the same key.
    const places = some.map(({ edits }) => JSON.stringify([edits[0]?.uri, edits[0]?.range.start]));
    if (new Set(places).size < places.length) return false;
    const edits = some.flatMap((one) => one.edits);
    const found = printersOfMarkers(trial.rendered, await trial.renderAgain(textsWith(edits, trial.files)));
    for (const [index, same] of found ?? []) printers.set(index, same);
    return found !== undefined;
  });
  for (const [index, list] of lists.entries()) {
    const same = printers.get(index) ?? [];
    if (same.every((role) => roles.includes(role) && !chosen.has(role)))
      for (const role of same) chosen.set(role, list);
  }
  return chosen;
}

/** The roles that show each marker. Undefined if the markers did more than add themselves to roles. */
function printersOfMarkers(before: Rendered, after: Rendered): Map<number, KubeObject[]> | undefined {
  const [roles, marked] = [before.objects.filter(isRole), after.objects.filter(isRole)];
  const isElsewhere = after.documents.some(
    ({ text, document }) => text.includes('.marker.invalid') && !/^(Role|ClusterRole|\w*List)$/.test(kindOf(document)),
  );
  const rulesOf = (role: KubeObject | undefined): readonly YamlNode[] => itemsOf(nodeAt(role?.root, 'rules'));
  const markerIn = (rule: YamlNode): string | undefined => MARKER_GROUP.exec(stringAt(rule, 'apiGroups', 0) ?? '')?.[1];
  const keepsItsRules = (role: KubeObject, at: number): boolean => {
    const unmarked = rulesOf(marked[at]).filter((rule) => !markerIn(rule));
    return isDeepStrictEqual(rulesOf(role).map(writtenValueOf), unmarked.map(writtenValueOf));
  };
  if (after.outcome !== 'rendered' || isElsewhere || marked.length !== roles.length || !roles.every(keepsItsRules))
    return undefined;
  return groupBy(roles, (role) => [
    ...new Set(rulesOf(marked[roles.indexOf(role)]).flatMap(markerIn).filter(Boolean).map(Number)),
  ]);
}

function kindOf(document: { readonly root?: YamlNode } | undefined): string {
  return stringAt(document?.root, 'kind') ?? '';
}

/** The files as if the edits were made and not yet saved. */
function textsWith(edits: readonly FileEdit[], files: Files): SourceTexts {
  const byUri = groupBy(edits, ({ uri }) => [uri]);
  return new SourceTexts({
    roots: files.roots,
    list: (extensions) => files.list(extensions),
    exists: (uri) => files.exists(uri),
    isUnsaved: async (uri) => byUri.has(uri) || ((await files.isUnsaved?.(uri)) ?? false),
    async read(uri) {
      const [text, own] = [await files.read(uri), byUri.get(uri)];
      return text !== undefined && own ? applyTextEdits(text, own) : text;
    },
  });
}

/** The origin of a rendered role: its new rules go to `list`, and without one it takes none. */
export class RenderedRoleOrigin implements Origin {
  constructor(
    private readonly rest: Origin,
    private readonly list: RuleList | undefined,
  ) {}

  locate(path: Path, on?: Part): Location | undefined {
    return isRules(path) ? this.list?.location : this.rest.locate(path, on);
  }

  edit(changes: readonly Change[]): FileEdit[] | undefined {
    const additions = changes.flatMap((change) => (change.op === 'append' && isRules(change.path) ? change : []));
    if (additions.length < changes.length) return undefined;
    const rules = additions.flatMap(({ values }) => values);
    return rules.length > 0 ? this.list?.append(rules) : [];
  }

  spellingAt(path: Path): string | Expression | undefined {
    return isRules(path) ? this.list?.spelling : this.rest.spellingAt(path);
  }
}

function isRules(path: Path): boolean {
  return path.length === 1 && path[0] === 'rules';
}
