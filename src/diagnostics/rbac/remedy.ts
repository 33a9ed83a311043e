import { createHash } from 'node:crypto';
import type { Fix } from '../../model/finding';
import { groupBy } from '../../model/group-by';
import { idOf } from '../../model/id';
import { toYaml } from '../../yaml/edit/edits';
import { Lines, type SpanEdit, type TextEdit } from '../../yaml/text';
import { allOf } from '../text/lists';
import { addMarkers, type MarkerFile } from './markers';
import { type Account, allows, type Permission } from './policy';
import { powerWarning } from './power';
import { addRules, leastRules } from './rule-edits';
import { listKeyOf, type SourceRole } from './source';
import { describeAccount, describeAddition, describeScope } from './wording';

export interface FileEdit {
  readonly file: { readonly uri: string; readonly file: string; readonly text: string };
  /** In the whole file. */
  readonly edit: SpanEdit;
}

/** A way to end a refusal, before it is turned into edits, so that several can be merged. */
export type Remedy = NewRules | NewRole | Correction;

export interface NewRules {
  readonly type: 'rules';
  readonly permissions: readonly Permission[];
  /** The role, then its copies. */
  readonly roles: readonly [SourceRole, ...SourceRole[]];
  readonly markers: readonly MarkerFile[];
  /** Everyone whom the role is bound to. */
  readonly holders: readonly string[];
  readonly clusterWide: boolean;
}

export interface NewRole {
  readonly type: 'role';
  readonly permissions: readonly Permission[];
  readonly account: Account;
  /** Absent for a ClusterRole. */
  readonly namespace?: string;
}

/** Of a binding, or of a workload's account. */
export interface Correction {
  readonly type: 'correction';
  readonly title: string;
  readonly edits: readonly FileEdit[];
}

export function fixOf(remedy: Remedy, safe: boolean): Fix {
  const title = titleOf(remedy);
  if (remedy.type === 'role') return { id: idOf(title), title, edits: {}, newDocument: newRoleOf(remedy), safe };
  return { id: idOf(title), title, edits: editsOf([remedy]), safe };
}

/** One remedy for each role, with all that was asked of it. */
export function merged(remedies: readonly Remedy[]): Remedy[] {
  return [...groupBy(remedies, (remedy) => [targetOf(remedy)]).values()].flatMap(([first, ...rest]) => {
    if (!first || first.type === 'correction') return first ?? [];
    const permissions = [first, ...rest].flatMap((remedy) => (remedy.type === 'correction' ? [] : remedy.permissions));
    return { ...first, permissions };
  });
}

export function targetOf(remedy: Remedy): string {
  if (remedy.type === 'role') return `${describeAccount(remedy.account)} ${describeScope(remedy.namespace)}`;
  return remedy.type === 'rules' ? remedy.roles.map(listKeyOf).sort().join() : remedy.title;
}

export function titleOf(remedy: Remedy): string {
  if (remedy.type === 'correction') return remedy.title;
  const addition = describeAddition(remedy.permissions);
  const warning = powerWarning(remedy.permissions);
  if (remedy.type === 'role') {
    const { account, namespace } = remedy;
    const role = namespace ? `Role and RoleBinding ${describeScope(namespace)}` : 'ClusterRole and ClusterRoleBinding';
    return `${addition} in a new ${role}, for ${describeAccount(account)}${warning}`;
  }
  const [{ kind, name }] = remedy.roles;
  const files = ruleEdits([remedy]).map(({ file }) => file.file);
  const holders = allOf(remedy.holders) + (remedy.clusterWide ? ' cluster-wide' : '');
  return `${addition} to ${kind} ${name}, for ${holders}, in ${allOf(files)}${warning}`;
}

export function editsOf(remedies: readonly Remedy[]): Record<string, TextEdit[]> {
  const corrections = remedies.flatMap((remedy) => (remedy.type === 'correction' ? remedy.edits : []));
  // Two accounts may each claim one subject. The first has it, and the next run sees the other.
  const places = groupBy(corrections, ({ file, edit }) => [`${file.uri} ${edit.start}`]);
  const all = [
    ...[...places.values()].flatMap((same) => same.slice(0, 1)),
    ...ruleEdits(remedies.filter((remedy) => remedy.type === 'rules')),
  ];
  return Object.fromEntries(
    [...groupBy(all, ({ file }) => [file.uri])].map(([uri, inFile]) => {
      const lines = new Lines(inFile[0]?.file.text ?? '');
      return [uri, inFile.map(({ edit }) => ({ range: lines.rangeOf(edit), newText: edit.text }))];
    }),
  );
}

/** Each list of rules and each set of markers gets what it lacks, once. */
export function ruleEdits(remedies: readonly NewRules[]): FileEdit[] {
  const wanted = remedies.flatMap(({ roles, permissions }) => roles.map((role) => ({ role, permissions })));
  const inRoles = [...groupBy(wanted, ({ role }) => [listKeyOf(role)]).values()].flatMap((same) => {
    const list = same[0]?.role.list;
    if (!list) return [];
    const { place } = list;
    const lacking = same.flatMap(({ role, permissions }) =>
      permissions.filter((one) => !allows(role.certainRules, one)),
    );
    return addRules(place.document, list, leastRules(lacking)).map((edit) => ({
      file: place,
      edit: shifted(edit, place.offset),
    }));
  });
  const byMarkers = groupBy(remedies, ({ markers }) => [
    markers.map(({ uri, markers: [first] }) => `${uri} ${first?.end ?? 0}`).join(),
  ]);
  const inMarkers = [...byMarkers.values()].flatMap((same) =>
    addMarkers(
      same[0]?.markers ?? [],
      same.flatMap(({ permissions }) => permissions),
    ),
  );
  return [...inRoles, ...inMarkers];
}

export function shifted({ start, end, text }: SpanEdit, offset: number): SpanEdit {
  return { start: start + offset, end: end + offset, text };
}

function newRoleOf({ account, namespace, permissions }: NewRole): string {
  const apiGroup = 'rbac.authorization.k8s.io';
  const kind = namespace ? 'Role' : 'ClusterRole';
  // Named for whom and what it is for, so that applying it never replaces the role of an earlier fix.
  const owner = namespace === account.namespace ? [account.name] : [account.namespace, account.name];
  const purposes = permissions
    .slice(0, 1)
    .map(({ resource }) => resource.replace(/[^a-z0-9]+/gi, '-').replace(/^-|-$/g, ''));
  const digest = createHash('sha256')
    .update(JSON.stringify([account, leastRules(permissions)]))
    .digest('hex');
  const name = [...owner, ...purposes, digest.slice(0, 5)].filter(Boolean).join('-');
  const head = { apiVersion: `${apiGroup}/v1`, kind, metadata: { name, ...(namespace && { namespace }) } };
  const subjects = [{ kind: 'ServiceAccount', name: account.name, namespace: account.namespace }];
  return [
    toYaml({ ...head, rules: leastRules(permissions) }),
    toYaml({ ...head, kind: `${kind}Binding`, roleRef: { apiGroup, kind, name }, subjects }),
  ].join('---\n');
}
