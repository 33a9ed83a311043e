import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import {
  describeBasis,
  hasOnlyBuiltInKinds,
  type Discovery,
  type ServedKind,
  splitApiVersion,
} from '../../../model/target/discovery';
import type { Facts } from '../../../model/finding';
import { type Confirmation, confirmation } from '../confirmation';

/** How long a client that reloads discovery by itself may take to notice a new kind. */
const CATCH_UP_MS = 15_000;
/** A controller that is stuck retries at least every 1000 s. */
const LONGEST_RETRY_MS = 20 * 60_000;
const STALE_CLIENT = "the client's discovery cache is stale, or it used another cluster";
const REFRESH_CLIENT =
  'Restart the operator; for kubectl, delete ~/.kube/cache/discovery. If the error stays, check which context the client uses.';

/** What discovery says of a kind that a client found no match for. */
export function confirmKind({ kind, apiVersion, ...facts }: Facts, discovery: Discovery): Confirmation | undefined {
  if (!kind) return undefined;
  const group = apiVersion === undefined ? facts.group : splitApiVersion(apiVersion).group;
  const cluster = describeBasis(discovery.basis);
  const sameKind = discovery.kinds.filter((each) => each.kind === kind);
  const sameGroup = sameKind.filter((each) => group === undefined || each.group === group);

  const match = sameGroup.find((each) => apiVersion === undefined || each.apiVersion === apiVersion);
  if (match) {
    const evidence = `${cluster} serves ${kind} as ${match.apiVersion} after all: ${STALE_CLIENT}.`;
    return { ...ifLive(discovery, 'resolved', evidence), message: evidence, nextStep: REFRESH_CLIENT };
  }
  const unknown = unknownIn(discovery, group, apiVersion);
  if (unknown) return unknown;

  const served = (sameGroup.length > 0 ? sameGroup : sameKind).map((each) => each.apiVersion);
  if (served.length === 0) return ifLive(discovery, 'active', `${cluster} serves no ${kind}, in any version.`);
  const evidence = `${cluster} serves ${kind} as ${served.join(' and ')}, not ${apiVersion ?? `in ${group ?? ''}`}.`;
  const best = served[0] ?? '';
  const nextStep = `Change the apiVersion of its manifests to ${best}. An operator needs a release that uses that version.`;
  return { ...ifLive(discovery, 'active', evidence), message: `${evidence} Switch to ${best}.`, nextStep };
}

/** Makes a finding active again if the client goes on logging it after the kind is served. */
export function withStaleClient(
  found: Confirmation,
  seen: { lastSeen: number; servedSince: number; now: number },
): Confirmation {
  const goesOn = seen.lastSeen > seen.servedSince + CATCH_UP_MS && seen.now - seen.lastSeen < LONGEST_RETRY_MS;
  return goesOn
    ? { ...found, state: 'active', evidence: [...found.evidence, 'It has logged the error since.'] }
    : found;
}

/** What discovery says of a name, as typed to kubectl, that a client knew no resource type for. */
export function confirmResourceType({ resource }: Facts, discovery: Discovery): Confirmation | undefined {
  if (!resource) return undefined;
  const cluster = describeBasis(discovery.basis);
  const served = discovery.kinds.find((kind) => isNamed(kind, resource.toLowerCase()));
  if (!served) {
    return unknownIn(discovery) ?? ifLive(discovery, 'active', `${cluster} has no resource type ${resource} either.`);
  }
  const fact = `${cluster} serves ${served.resource} in ${served.apiVersion}`;
  // Every cluster serves the built-in types, so finding one here does not show that the client's trouble is over.
  if (isBuiltInGroup(served.group)) {
    return confirmation('unverified', `${fact}: the client reached another server, or its login had expired.`);
  }
  return { ...ifLive(discovery, 'resolved', `${fact} after all: ${STALE_CLIENT}.`), nextStep: REFRESH_CLIENT };
}

/** What discovery shows of an aggregated API, to a user who may not read APIServices. */
export function confirmAggregatedApi(apiVersion: string, discovery: Discovery): Confirmation {
  const cluster = describeBasis(discovery.basis);
  if (discovery.unknown.includes(apiVersion))
    return ifLive(discovery, 'active', `${apiVersion} does not answer on ${cluster}.`);
  return discovery.kinds.some((kind) => kind.apiVersion === apiVersion)
    ? ifLive(discovery, 'resolved', `${cluster} serves ${apiVersion} now.`)
    : ifLive(discovery, 'active', `${apiVersion} is not registered on ${cluster}.`);
}

/** Cached or bundled discovery may be out of date, so it leaves a finding unverified. */
function ifLive({ basis }: Discovery, state: Confirmation['state'], evidence: string): Confirmation {
  return confirmation(basis.source === 'live' ? state : 'unverified', evidence);
}

/** Unverified, if discovery has a gap that could hide the kind. Undefined if the kind is surely absent. */
function unknownIn({ basis, unknown }: Discovery, group?: string, apiVersion?: string): Confirmation | undefined {
  if (hasOnlyBuiltInKinds(basis) && (group === undefined || !isBuiltInGroup(group))) return confirmation('unverified');
  const failed = unknown.filter((each) =>
    apiVersion === undefined ? group === undefined || splitApiVersion(each).group === group : each === apiVersion,
  );
  if (failed.length === 0) return undefined;
  return confirmation(
    'unverified',
    `Discovery of ${failed.join(', ')} failed on ${describeBasis(basis)}, so it may be there.`,
  );
}

function isNamed({ resource, kind, shortNames, group, apiVersion }: ServedKind, typed: string): boolean {
  const [name = '', ...rest] = typed.split('.');
  const qualifiers = ['', group, `${splitApiVersion(apiVersion).version}.${group}`];
  return [resource, kind.toLowerCase(), ...shortNames].includes(name) && qualifiers.includes(rest.join('.'));
}
