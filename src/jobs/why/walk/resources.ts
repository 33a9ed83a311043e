// Any kind that has no rule of its own, and so every custom resource.
import { isDeleted } from '../../../diagnostics/health/objects/built-in-status';
import { complaintsOf, summaryOf } from '../../../diagnostics/health/objects/conditions';
import { eventFinding, warningsSince } from '../../../diagnostics/health/objects/events';
import { objectsAt, referenceOf, textAt, timeAt } from '../../../diagnostics/health/objects/fields';
import { type Mention, mentionsInSpec, mentionsInStatus } from '../../../diagnostics/health/objects/mentions';
import { hasNoStatus, lastChangeOf, type Status, withState } from '../../../diagnostics/health/objects/status';
import {
  distinct,
  isTrouble,
  related,
  type Trail,
  trailOf,
  unread,
  withSymptoms,
} from '../../../diagnostics/health/objects/trail';
import type { Finding } from '../../../model/finding';
import type { ServedKind } from '../../../model/target/discovery';
import type { JsonObject } from '../../../model/target/json';
import { isCustom, listableKinds } from './kinds';
import { Unread } from './live-reader';
import { followNeeds, missingNeed } from './needs';
import { followPods } from './pods';
import { byKindsStatus, weighSilence } from './unwritten-status';
import { gapsIn, itemsOf, type Walk } from './walk';

const WORKLOADS = /^(?:Deployment|StatefulSet|DaemonSet|Pod)$/;
const ALSO_OWNED = /^(?:ReplicaSet|Job|CronJob|PersistentVolumeClaim)$/;
/** Some vendors have hundreds of kinds, and each costs a request. */
const MAX_SISTER_KINDS = 30;
const MAX_FOLLOWED = 10;
/** For an object whose status gives no verdict, a warning counts for this long. */
const RECENT_MS = 10 * 60_000;

export async function explainResource(
  walk: Walk,
  served: ServedKind,
  object: JsonObject,
  told: Status,
): Promise<Trail> {
  const own = await byKindsStatus(walk, served, object, told);
  if (own.health === 'unknown') return trailOf(object, own);
  const isSilent = hasNoStatus(object) && own.findings[0]?.code === 'not-reconciled';
  const isWell = own.health === 'healthy';
  const custom = isCustom(served);
  // An Ingress with an address has a controller, whatever its class is called.
  const isServed = objectsAt(object, 'status', 'loadBalancer', 'ingress').length > 0;
  const hasVerdict = !custom || summaryOf(object) !== undefined;
  const [events, needs, owned, mentioned] = await Promise.all([
    isWell && hasVerdict ? [] : walk.reader.events(object),
    isDeleted(object)
      ? []
      : followNeeds(
          walk,
          object,
          ({ kind, path }) =>
            // The pods of a custom workload show what they lack.
            !path.includes('template') && !(isServed && kind === 'IngressClass'),
        ),
    custom ? followOwned(walk, served, object, isWell) : [],
    custom && !isWell ? followMentions(walk, served, object) : [],
  ]);
  const changed = timeAt(object, 'metadata', 'deletionTimestamp') ?? lastChangeOf(object);
  const since = isWell ? Math.max(changed, walk.now - RECENT_MS) : changed;
  // A controller that has since succeeded says so in an event of the other type.
  const isOver = isWell && itemsOf(events)[0]?.isWarning === false;
  const warnings = (isOver ? [] : warningsSince(itemsOf(events), since)).slice(0, 2);
  const said = withEvents(
    own.findings,
    warnings.map((event) => eventFinding(object, event, 'warning')),
  );
  const confirmed = await walk.logs.confirm(said, { warnings });
  // A status still holds after its cause is gone, until the controller tries again.
  const status = withState(
    own.state,
    confirmed.some(isTrouble) || isWell ? confirmed.filter(isTrouble) : own.findings.map(asOutdated(confirmed)),
  );
  const below = [...needs, ...mentioned, ...owned];
  const isExplained = below.some(({ findings }) => findings.some(({ severity }) => severity === 'error'));
  const isUnseen = own.findings.some(({ code }) => code === 'not-reconciled' || code === 'stuck-finalizer');
  const asksController = custom && status.health !== 'healthy' && (!isExplained || isUnseen);
  const controller = asksController ? [await walk.controllerOf(served, object)] : [];
  const all = [...below.map((trail) => beforeAbsence(trail, controller)), ...controller, ...gapsIn(events)];
  const isOnlySilent =
    status.findings[0]?.code === 'not-reconciled' && all.every(({ findings }) => findings.length === 0);
  return isSilent && isOnlySilent ? weighSilence(walk, served, object, status, all) : trailOf(object, status, all);
}

/** What is missing may be the object's only tie to a controller, so it counts for as much as the lack of one. */
function beforeAbsence(trail: Trail, controller: readonly Trail[]): Trail {
  const absence = controller.flatMap(({ findings }) => findings).find(({ code }) => code === 'no-controller');
  if (absence?.severity !== 'error' || trail.chain[0]?.health !== 'missing') return trail;
  return { ...trail, findings: trail.findings.map((finding) => ({ ...finding, severity: 'error' })) };
}

/** An event that names a known fault explains a condition that does not. Any other is only evidence. */
function withEvents(own: readonly Finding[], events: readonly Finding[]): Finding[] {
  const [first, ...rest] = own;
  if (!first) return [...events];
  const known = events.find(({ code }) => code !== 'other-error');
  const isVague = ['condition-failed', 'not-reconciled', 'stuck-finalizer'].includes(first.code);
  if (known && isVague) return distinct([withSymptoms(known, [first]), ...rest]);
  const isNews = ({ code, facts }: Finding): boolean =>
    code === 'other-error' &&
    ![first.message, ...(first.evidence ?? [])].some((text) => text.includes(facts?.reason ?? ''));
  const evidence = [...(first.evidence ?? []), ...events.filter(isNews).map(({ message }) => message)];
  return [{ ...first, evidence }, ...rest];
}

function asOutdated(resolved: readonly Finding[]): (finding: Finding) => Finding {
  const evidence = [...resolved.flatMap((one) => one.evidence ?? []), 'Its controller has yet to try again.'];
  return (finding) => ({ ...finding, severity: 'warning', state: 'unverified', evidence });
}

/**
 * Nothing but the owner reference ties an object to its owner, so the likely kinds are listed in the owner's namespace,
 * as metadata. An owner that calls itself well may not have noticed that its pods fail.
 */
async function followOwned(walk: Walk, served: ServedKind, owner: JsonObject, isWell: boolean): Promise<Trail[]> {
  const { reader } = walk;
  const { namespace } = referenceOf(owner);
  if (!namespace) return [];
  const all = listableKinds(reader.discovery).filter(({ namespaced }) => namespaced);
  const builtIn = all.filter(
    (one) => !isCustom(one) && (WORKLOADS.test(one.kind) || (!isWell && ALSO_OWNED.test(one.kind))),
  );
  const sisters = all
    .filter(({ group }) => !isWell && `.${group}`.endsWith(`.${served.group}`))
    .slice(0, MAX_SISTER_KINDS);
  const read = async (kind: ServedKind): Promise<JsonObject[] | Unread> => {
    const found = await reader.owned(kind, owner, { metadataOnly: true });
    return found instanceof Unread || found.length === 0 ? found : reader.owned(kind, owner, {});
  };
  const lists = await Promise.all([...builtIn, ...sisters].map(read));
  const trails = lists
    .map(itemsOf)
    .map((objects) =>
      objects[0]?.kind === 'Pod'
        ? followPods(walk, objects, 'owned')
        : Promise.all(current(objects).map(async (object) => related('owned', await walk.follow(object)))),
    );
  return [...(await Promise.all(trails)).flat(), ...gapsIn(...lists)];
}

/** Objects whose names differ only in a random or numbered ending are attempts at one thing, and the last counts. */
function current(objects: readonly JsonObject[]): JsonObject[] {
  const created = (object: JsonObject): number => timeAt(object, 'metadata', 'creationTimestamp') ?? 0;
  const stemOf = (object: JsonObject): string =>
    object.kind === 'Job' ? referenceOf(object).name.replace(/-\d+$/, '') : referenceOf(object).name;
  const oldestFirst = objects.toSorted((a, b) => created(a) - created(b));
  const latest = new Map(
    oldestFirst.map((object) => [textAt(object, 'metadata', 'generateName') ?? stemOf(object), object]),
  );
  return [...latest.values()].slice(-MAX_FOLLOWED);
}

async function followMentions(walk: Walk, served: ServedKind, object: JsonObject): Promise<Trail[]> {
  const complaints = complaintsOf(object)
    .map(({ message }) => message)
    .join('\n');
  const follow = async (mention: Mention, isNeeded: boolean): Promise<Trail[]> => {
    const kind = kindOf(walk, served, mention);
    const namespace = mention.namespace ?? referenceOf(object).namespace;
    if (!kind || (kind.namespaced && !namespace)) return [];
    // A Secret or a ConfigMap that a spec names may be what the controller is to write.
    const isInput = isNeeded && (isCustom(kind) || complaints.includes(mention.name));
    const target = await walk.reader.get(kind, namespace, mention.name);
    if (target instanceof Unread) return isInput || !isNeeded ? [unread(target.omission)] : [];
    if (target !== 'absent') return [related(isNeeded ? 'needed' : 'owned', await walk.follow(target))];
    return isInput ? [await missingNeed(walk, object, kind, { name: mention.name, namespace, need: 'required' })] : [];
  };
  const needed = isDeleted(object) ? [] : mentionsInSpec(object);
  const trails = await Promise.all([
    ...needed.slice(0, MAX_FOLLOWED).map((mention) => follow(mention, true)),
    ...mentionsInStatus(object)
      .slice(0, MAX_FOLLOWED)
      .map((mention) => follow(mention, false)),
  ]);
  return trails.flat();
}

/** A reference without a group means a kind of the referrer's group, a built-in one, or the nearest group's. */
function kindOf({ reader }: Walk, from: ServedKind, { kind, group }: Mention): ServedKind | undefined {
  const named = listableKinds(reader.discovery).filter((one) => one.kind.toLowerCase() === kind.toLowerCase());
  if (group !== undefined) return named.find((one) => one.group === group);
  const labels = from.group.split('.');
  const domains = labels.slice(0, -1).map((_, at) => `.${labels.slice(at).join('.')}`);
  const circles = [
    named.filter((one) => one.group === from.group),
    named.filter((one) => !isCustom(one)),
    ...domains.map((domain) => named.filter((one) => `.${one.group}`.endsWith(domain))),
  ];
  const nearest = circles.find(({ length }) => length > 0);
  return nearest?.length === 1 ? nearest[0] : undefined;
}
