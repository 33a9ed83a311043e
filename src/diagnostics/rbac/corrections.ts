import { addEntry, addItem } from '../../yaml/edit/edits';
import { Verbatim } from '../../yaml/edit/render';
import type { SpanEdit } from '../../yaml/text';
import { itemsOf, nodeAt, type YamlMap, type YamlNode } from '../../yaml/tree';
import { allOf } from '../text/lists';
import type { Cause } from './causes';
import { RELEASE_NAMESPACE } from './chart-names';
import { type Account, accountsOf, permissionsOf, type Role } from './policy';
import { powerWarning } from './power';
import { type Correction, shifted } from './remedy';
import type { Bundle, SourceBinding, SourceObject, SourceRole, SourceWorkload } from './source';
import { accountNodeOf } from './source-objects';
import { describeAccount, describeObject } from './wording';
import { textOf } from './written-rules';

/** The edit of the binding or the workload that a cause calls for. Names are spelt as elsewhere in the same files. */
export function correctionOf(
  cause: Cause<Role | SourceRole, SourceBinding>,
  bundle: Bundle,
  account: Account,
  workload: SourceWorkload | undefined,
): Correction | undefined {
  const { binding, role } = cause;
  if (!role || cause.type === 'wrong-scope') return undefined;
  const correction = (
    action: string,
    whom: string,
    { place }: SourceObject,
    edits: readonly SpanEdit[],
  ): Correction => ({
    type: 'correction',
    title: `${action}, which grants ${whom} all of ${describeObject(role)}, in ${place.file}${powerWarning(permissionsOf(role.rules))}`,
    edits: edits.map((edit) => ({ file: place, edit: shifted(edit, place.offset) })),
  });

  if (cause.type === 'role-not-found') {
    const roleRef = nodeAt(binding.root, 'roleRef');
    if (roleRef?.type !== 'map') return undefined;
    const edits = [
      ...(role.kind === binding.roleRef.kind ? [] : setField(binding, roleRef, 'kind', role.kind)),
      ...(role.name === binding.roleRef.name ? [] : setField(binding, roleRef, 'name', nameOf(role))),
    ];
    const holders = allOf(binding.subjects.map(describeObject));
    return correction(`Correct the roleRef of ${describeObject(binding)}`, holders, binding, edits);
  }

  const { subject } = cause;
  const subjects = nodeAt(binding.root, 'subjects');
  const index = binding.subjects.findIndex((one) =>
    accountsOf({ ...binding, subjects: [one] }).some((other) => isSame(other, subject)),
  );
  const written = itemsOf(subjects)[index];
  if (subjects?.type !== 'list' || written?.type !== 'map' || binding.subjects[index]?.kind !== 'ServiceAccount')
    return undefined;

  if (cause.type === 'default-account') {
    if (!workload) return undefined;
    const edits = setField(
      workload,
      workload.podSpec,
      'serviceAccountName',
      spellingOf(binding, nodeAt(written, 'name')) ?? subject.name,
    );
    return correction(`Run ${workload.kind} ${workload.name} as ${describeAccount(subject)}`, 'it', workload, edits);
  }

  const user = bundle.workloads.find((one) => one.account === account.name);
  const home =
    bundle.accounts.find((one) => isSame(one, account)) ?? (user?.namespace === account.namespace ? user : undefined);
  const name = (user && spellingOf(user, accountNodeOf(user.podSpec))) ?? account.name;
  const namespace =
    (home && spellingOf(home, nodeAt(home.root, 'metadata', 'namespace'))) ??
    (bundle.chart ? new Expression(RELEASE_NAMESPACE) : account.namespace);
  const action = `Bind ${describeAccount(account)} in ${describeObject(binding)}`;

  // An account that something else runs as keeps what it has.
  if (bundle.workloads.some((other) => other.account === subject.name && other.namespace === subject.namespace)) {
    const item = { kind: 'ServiceAccount', name, namespace };
    return correction(action, 'it', binding, addItem(binding.place.document, subjects, item));
  }
  return correction(`${action} instead of ${subject.namespace}/${subject.name}`, 'it', binding, [
    ...(subject.name === account.name ? [] : setField(binding, written, 'name', name)),
    ...(subject.namespace === account.namespace ? [] : setField(binding, written, 'namespace', namespace)),
  ]);
}

/** A template expression, which the YAML writer must not quote. */
class Expression extends Verbatim {
  constructor(readonly text: string) {
    super();
  }

  override afterBlockKey(): string {
    return ` ${this.text}`;
  }

  override inFlow(): string {
    return this.text;
  }
}

type Spelling = string | Expression;

function spellingOf({ place }: SourceObject, node: YamlNode | undefined): Spelling | undefined {
  return node?.type === 'unknown'
    ? new Expression(place.document.text.slice(node.span.start, node.span.end))
    : textOf(node);
}

function nameOf(role: Role | SourceRole): Spelling {
  return ('root' in role ? spellingOf(role, nodeAt(role.root, 'metadata', 'name')) : undefined) ?? role.name;
}

function isSame(a: { readonly name: string; readonly namespace?: string }, b: Account): boolean {
  return a.name === b.name && a.namespace === b.namespace;
}

function setField({ place: { document } }: SourceObject, map: YamlMap, key: string, value: Spelling): SpanEdit[] {
  const node = nodeAt(map, key);
  if (node && value instanceof Expression) return [{ ...node.span, text: value.text }];
  return addEntry(document, map, key, value);
}
