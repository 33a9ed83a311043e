// The built-in kinds of the releases that are bundled. scripts/catalog/generate.ts writes their file.
import { firstMinorOf } from '../../../diagnostics/manifests/api-version/added-apis';
import { isRemovedBy } from '../../../diagnostics/manifests/api-version/removed-apis';
import { ExpectedError } from '../../../model/errors';
import type { Basis, Discovery, ServedKind } from '../../../model/target/discovery';
import type { JsonObject } from '../../../model/target/json';
import { minorOf, parseVersion, VERSION_ADVICE } from '../../../model/target/release';
import type { Catalog } from '../../../model/target/target';
import { type CatalogData, catalogOf } from './catalog-data';

/** Each kind and each schema stands once, and a release lists the indexes of its own. */
export interface PackedReleases {
  /** By `1.N`, the oldest first. */
  readonly releases: Readonly<Record<string, PackedRelease>>;
  readonly kinds: readonly ServedKind[];
  readonly schemas: readonly (readonly [name: string, schema: JsonObject])[];
}

interface PackedRelease extends Pick<CatalogData, 'serverVersion' | 'deprecations'> {
  readonly kinds: readonly number[];
  readonly schemas: readonly number[];
}

/** Such as `1.25`, the oldest first. */
export async function bundledReleases(): Promise<string[]> {
  return Object.keys((await readPacked()).releases);
}

/** `version` must be one of `bundledReleases`. */
export async function releaseData(version: string): Promise<CatalogData> {
  const packed = await readPacked();
  const release = packed.releases[version];
  if (!release) throw new Error(`Kubernetes ${version} is not bundled.`);
  return {
    ...{ ...release, unknown: [], definitions: [], openApiVersion: 3, ownSchemas: {} },
    kinds: release.kinds.flatMap((index) => packed.kinds[index] ?? []),
    schemas: Object.fromEntries(release.schemas.flatMap((index) => packed.schemas.slice(index, index + 1))),
  };
}

/** The newest release, for when no version is named and no cluster can be asked. */
export async function loadBundledCatalog(): Promise<{ discovery: Discovery; openApi: unknown }> {
  const version = (await bundledReleases()).at(-1) ?? '';
  const { kinds, schemas } = await releaseData(version);
  const discovery = { basis: { source: 'bundled', version }, kinds, unknown: [] } as const;
  return { discovery, openApi: { components: { schemas } } };
}

/** A release that is not bundled has the kinds of the nearest that are, less those that it is known to lack. */
export async function loadRelease(named: string): Promise<{ catalog: Catalog; serverVersion: string }> {
  const { minor, patch } = parseVersion(named) ?? {};
  if (!minor) throw new ExpectedError(`${named} is no version of Kubernetes. ${VERSION_ADVICE}`);
  const version = `1.${minor}`;
  const bundled = await bundledReleases();
  const serverVersion = `v${version}.${patch ?? 0}`;
  if (bundled.includes(version)) {
    const data = await releaseData(version);
    const catalog = catalogOf(data, { source: 'release', version });
    return { catalog, serverVersion: (patch === undefined ? data.serverVersion : undefined) ?? serverVersion };
  }

  const older = bundled.findLast((one) => minorOf(one) < minor);
  const versions = [older, bundled.find((one) => minorOf(one) > minor)].filter((one) => one !== undefined);
  const nearest = await Promise.all(versions.map(async (one) => (await loadRelease(one)).catalog));
  const all = nearest.flatMap(({ discovery }) => discovery?.kinds ?? []);
  const distinct = new Map(all.map((served) => [`${served.apiVersion} ${served.kind}`, served]));
  const kinds = [...distinct.values()].filter(
    ({ apiVersion, kind }) => firstMinorOf(apiVersion, kind) <= minor && !isRemovedBy(minor, apiVersion, kind),
  );
  const basis: Basis = { source: 'release', version, nearest: versions };
  const catalog: Catalog = {
    nearest,
    discovery: { basis, kinds, unknown: [] },
    schemaOf: (apiVersion, kind) => nearest.map((one) => one.schemaOf(apiVersion, kind)).findLast(Boolean),
    schemaBasisOf: () => basis,
    definitionOf: () => undefined,
    deprecationOf: (apiVersion, kind) => (older ? nearest[0]?.deprecationOf(apiVersion, kind) : undefined),
  };
  return { catalog, serverVersion };
}

/** Imported late, so that a run with a cluster never builds these objects. */
async function readPacked(): Promise<PackedReleases> {
  return (await import('./releases.json')).default as unknown as PackedReleases;
}
