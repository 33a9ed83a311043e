import { closestSpelling } from '../../../diagnostics/text/spelling';
import { ExpectedError } from '../../../model/errors';
import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import { describeBasis, type Discovery, type ServedKind, splitApiVersion } from '../../../model/target/discovery';
import type { GroupKind } from '../../../model/target/held-objects';
import type { Subject } from './answer';

/** In its preferred version. */
export function preferredKind({ kinds }: Discovery, { group, kind }: GroupKind): ServedKind | undefined {
  return kinds.find((served) => served.group === group && served.kind === kind);
}

/** As kubectl reads a type: a kind, a plural or a short name in any case, and after a dot its group, or version too. */
export function findKind(
  discovery: Discovery,
  { apiVersion, kind }: Pick<Subject, 'apiVersion' | 'kind'>,
): ServedKind | undefined {
  // An object is the same in every version of its group, so one that a manifest has in an old version is found too.
  if (apiVersion) return preferredKind(discovery, { group: splitApiVersion(apiVersion).group, kind });
  const [word = '', ...rest] = kind.toLowerCase().split('.');
  const qualifier = rest.join('.');
  const inGroup = discovery.kinds
    .filter(({ apiVersion, group }) =>
      [group, `${splitApiVersion(apiVersion).version}.${group}`].some(
        (full) => !qualifier || `${full}.`.startsWith(`${qualifier}.`),
      ),
    )
    .toSorted((a, b) => rankOf(a) - rankOf(b));
  return (
    inGroup.find((served) => served.resource === word || served.kind.toLowerCase() === word) ??
    inGroup.find(({ shortNames }) => shortNames.includes(word))
  );
}

export function unknownKind(discovery: Discovery, { apiVersion, kind }: Subject): ExpectedError {
  const names = discovery.kinds.flatMap((served) => [served.kind.toLowerCase(), served.resource]);
  const near = apiVersion ? undefined : closestSpelling(kind, names);
  const doubt = discovery.unknown.length > 0 ? ` Discovery failed for ${discovery.unknown.join(', ')}.` : '';
  const type = apiVersion ? `${kind} in ${apiVersion}` : kind;
  return new ExpectedError(
    `${describeBasis(discovery.basis)} has no resource type ${type}.${near ? ` Did you mean ${near}?` : doubt}`,
  );
}

export function isCustom({ group }: GroupKind): boolean {
  return !isBuiltInGroup(group);
}

/** Built-in kinds have their own rules, and some have a status that is empty for good. */
export function hasStatus(served: ServedKind): boolean | undefined {
  return isCustom(served) ? served.subresources.includes('status') : undefined;
}

function rankOf(served: ServedKind): number {
  return served.group === '' ? 0 : isCustom(served) ? 2 : 1;
}

/** Each once, in its preferred version. */
export function listableKinds({ kinds }: Discovery): ServedKind[] {
  const preferred = new Map(kinds.toReversed().map((served) => [`${served.group} ${served.kind}`, served]));
  return [...preferred.values()].reverse().filter(({ verbs }) => verbs.includes('list') && verbs.includes('watch'));
}
