import { entryOf, isAbsent, nodeAt, stringAt, type YamlMap } from '../../../../yaml/tree';
import { valueOf } from '../../../../yaml/value';
import { mapAt, mapsAt, type Migrate, type Migration } from './migration';
import { ANY_OBJECT, makeStructural } from './structural-schema';

/** What v1beta1 could say once for all versions, by its name within a version. */
const SHARED = {
  schema: 'validation',
  subresources: 'subresources',
  additionalPrinterColumns: 'additionalPrinterColumns',
  selectableFields: 'selectableFields',
};

const NO_SCHEMA = { openAPIV3Schema: ANY_OBJECT };

export const migrateDefinition: Migrate = (root, migration) => {
  const spec = mapAt(root, 'spec');
  if (!spec) return;
  migration.fillIn(spec, { scope: 'Namespaced' });
  if (/(^|\.)(k8s|kubernetes)\.io$/.test(stringAt(spec, 'group') ?? '')) {
    migration.fillIn(root, { metadata: { annotations: { 'api-approved.kubernetes.io': 'unapproved' } } });
  }

  // v1beta1 kept unknown fields unless told otherwise. In v1 only the schema can ask for that.
  const prunes = valueOf(nodeAt(spec, 'preserveUnknownFields')) === false;
  if (!prunes) migration.remove(spec, 'preserveUnknownFields');
  for (const owner of [spec, ...mapsAt(spec, 'versions')]) {
    const schema = mapAt(owner, owner === spec ? 'validation' : 'schema', 'openAPIV3Schema');
    if (schema) makeStructural(schema, migration, { prunes });
    for (const column of mapsAt(owner, 'additionalPrinterColumns')) migration.rename(column, 'JSONPath', 'jsonPath');
  }

  moveIntoVersions(spec, migration);
  migrateConversion(mapAt(spec, 'conversion'), migration);
};

function moveIntoVersions(spec: YamlMap, migration: Migration): void {
  const versions = mapsAt(spec, 'versions');
  if (versions.length === 0 && !entryOf(spec, 'version')) {
    if (Object.values(SHARED).some((key) => entryOf(spec, key)))
      migration.guess('spec.versions is left for you to write');
    return;
  }

  const sharedFor = (version: YamlMap | undefined): [string, unknown][] =>
    Object.entries(SHARED).flatMap(([key, old]): [string, unknown][] => {
      if (isWritten(version, key)) return [];
      if (isWritten(spec, old)) return [[key, migration.move(spec, old)]];
      return key === 'schema' && migration.lacks(spec, old, 'openAPIV3Schema') ? [[key, NO_SCHEMA]] : [];
    });

  if (versions.length === 0) {
    const name = migration.move(spec, 'version');
    migration.set(spec, 'versions', [
      { name, served: true, storage: true, ...Object.fromEntries(sharedFor(undefined)) },
    ]);
  }
  for (const version of versions) for (const [key, value] of sharedFor(version)) migration.set(version, key, value);
  for (const old of ['version', ...Object.values(SHARED)]) migration.remove(spec, old);
}

function isWritten(owner: YamlMap | undefined, key: string): boolean {
  const holdsSchema = (key === 'schema' || key === 'validation') && mapAt(owner, key);
  return !isAbsent(holdsSchema ? nodeAt(owner, key, 'openAPIV3Schema') : nodeAt(owner, key));
}

function migrateConversion(conversion: YamlMap | undefined, migration: Migration): void {
  if (!conversion) return;
  if (isAbsent(nodeAt(conversion, 'webhookClientConfig'))) {
    migration.remove(conversion, 'webhookClientConfig');
    migration.remove(conversion, 'conversionReviewVersions');
    return;
  }
  migration.set(conversion, 'webhook', {
    conversionReviewVersions: migration.move(conversion, 'conversionReviewVersions') ?? ['v1beta1'],
    clientConfig: migration.move(conversion, 'webhookClientConfig'),
  });
}
