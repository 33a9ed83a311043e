// Sends one object as its deployment would: as new, or as a change to the live one.
import type { ResourceAddress } from '../../../cluster/client/api-path';
import type { Connection } from '../../../cluster/client/connection';
import { lastAppliedOf, withLastApplied } from '../../../cluster/objects/dry-run/last-applied';
import { type DryRunAnswer, dryRunCreate, dryRunPatch, readLive } from '../../../cluster/objects/dry-run/requests';
import { threeWayPatch } from '../../../cluster/objects/dry-run/three-way-patch';
import { readPresence } from '../../../cluster/objects/names';
import type { TargetCatalog } from '../../../cluster/targets/target-catalog';
import {
  commonPart,
  holdsForUpdate,
  isInconclusive,
  isUnmergeable,
  ownFaultsIn,
} from '../../../diagnostics/manifests/dry-run/rejection';
import type { KubeObject } from '../../../model/object';
import { StoreGroup } from '../../../model/store';
import { isBuiltInGroup } from '../../../model/target/built-in-groups';
import type { ServedKind } from '../../../model/target/discovery';
import { asObject, asObjects, type JsonObject } from '../../../model/target/json';
import type { Schema } from '../../../model/target/schema';
import { stringAt } from '../../../yaml/tree';
import { type Delivery, isOfAnotherRelease, manifestOf } from './delivery';
import type { Reason } from './skipped';

const SENT_AS_NEW = 'It was sent as new, so this may not hold where it exists already.';

export interface Cluster {
  readonly connection: Connection;
  readonly catalog: TargetCatalog;
}

export interface Outcome extends DryRunAnswer {
  /** Why the answer is not the whole one. */
  readonly skipped?: Reason;
  /** Why the rejection may not be the deployment's, as a sentence. */
  readonly doubt?: string;
}

interface Submission {
  readonly served: ServedKind;
  readonly address: ResourceAddress;
  readonly manifest: JsonObject;
  readonly delivery: Delivery;
}

export async function ask(
  cluster: Cluster,
  object: KubeObject,
  served: ServedKind,
  delivery: Delivery,
): Promise<Outcome> {
  const { connection } = cluster;
  const name = stringAt(object.root, 'metadata', 'name') ?? '';
  const namespace = served.namespaced ? delivery.namespace : undefined;
  const address = { apiVersion: served.apiVersion, resource: served.resource, namespace, name };
  const manifest = manifestOf(object, delivery, namespace);
  const live = isAddressable(name) ? await readLive(connection, address) : 'absent';
  if (typeof live === 'object' && !delivery.recreates) {
    return update(cluster, { served, address, manifest, delivery }, live);
  }

  // An object with only a generateName is for `kubectl create`.
  const body = delivery.byKubectl && name ? withLastApplied(manifest) : manifest;
  const answer = await dryRunCreate(connection, address, body);
  const { rejection, exists } = answer;
  if (exists && !delivery.recreates) return { ...answer, skipped: live === undefined ? 'secret' : 'unreadable' };
  if (!rejection || isInconclusive(rejection) || holdsForUpdate(rejection)) return answer;
  // The live object may be what uses up the quota or the port, and a webhook may judge only creates.
  const isNew = (live ?? (await readPresence(connection, address))) === 'absent';
  return isNew ? answer : { ...answer, doubt: SENT_AS_NEW };
}

/** Any other name cannot be part of a URL, and a create gets the server to say what is wrong with it. */
export function isAddressable(name: string | undefined): name is string {
  return /^(?!\.\.?$)[^/%]+$/.test(name ?? '');
}

async function update({ connection, catalog }: Cluster, submission: Submission, live: JsonObject): Promise<Outcome> {
  const { served, address, manifest, delivery } = submission;
  if (isOfAnotherRelease(live, delivery)) return { warnings: [], skipped: 'foreign' };
  const schema = await strategicSchemaOf(served, catalog);
  if (!schema && isBuiltInGroup(served.group)) return { warnings: [], skipped: 'noSchema' };
  const lastApplied = lastAppliedOf(live);
  const isByKubectl = delivery.byKubectl && (lastApplied !== undefined || !isAppliedServerSide(live));
  const wanted = isByKubectl ? withLastApplied(manifest) : manifest;
  const send = (body: JsonObject): Promise<DryRunAnswer> =>
    dryRunPatch(connection, address, body, schema !== undefined);
  const { body, twinChanges } = threeWayPatch({ previous: lastApplied ?? {}, wanted, live }, schema);
  const isExact = isByKubectl ? !twinChanges.has('guess') : twinChanges.size === 0;
  const keeping = isExact ? await send(body) : undefined;
  if (!keeping || (keeping.rejection && isUnmergeable(keeping.rejection.message))) {
    // A wrong type or an item without its name fails a create too, and that refusal names the field.
    const asNew = await dryRunCreate(connection, address, manifest);
    const rejection = asNew.rejection && ownFaultsIn(asNew.rejection);
    if (rejection) return { ...asNew, rejection };
    // A server-side apply merges lists by other rules, and takes what a patch cannot express.
    return keeping && isByKubectl ? keeping : { warnings: asNew.warnings, skipped: 'ambiguousList' };
  }
  if (isByKubectl) return keeping;

  // Helm keeps what it applied last in a Secret, so which fields it would remove is not known. A refusal counts if it
  // comes both when none of the fields that the manifest leaves out is removed, and when all are.
  if (!keeping.rejection || isInconclusive(keeping.rejection)) return keeping;
  const removable = Object.entries(live).filter(([key]) => key !== 'metadata' && key !== 'status');
  const removing = await send(threeWayPatch({ previous: Object.fromEntries(removable), wanted, live }, schema).body);
  const rejection = removing.rejection && commonPart(keeping.rejection, removing.rejection);
  return rejection ? { ...keeping, rejection } : { warnings: removing.warnings, skipped: 'removals' };
}

/** Undefined for a custom resource, which takes no strategic merge patch, and where the cluster gave no schema. */
async function strategicSchemaOf(served: ServedKind, catalog: TargetCatalog): Promise<Schema | undefined> {
  const { apiVersion, kind, group } = served;
  const schema = await StoreGroup.untilLoaded([catalog.stores], () => catalog.schemaOf(apiVersion, kind));
  // The bundled schemas do not say how lists merge.
  if (catalog.schemaBasisOf(apiVersion)?.source === 'bundled') return undefined;
  // An aggregated server's schemas refer to one another. A CRD's cannot.
  return isBuiltInGroup(group) || schema?.properties?.spec?.definition ? schema : undefined;
}

function isAppliedServerSide({ metadata }: JsonObject): boolean {
  const managers = asObjects(asObject(metadata)?.managedFields) ?? [];
  return managers.some(({ operation, subresource }) => operation === 'Apply' && !subresource);
}
