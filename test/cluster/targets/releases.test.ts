import { expect, test } from 'vitest';
import { bundledReleases, loadBundledCatalog, loadRelease } from '../../../src/cluster/targets/saved/releases';
import { servedKind } from '../../../src/model/target/discovery';
import { kindSchemas } from '../../../src/model/target/openapi';

test('says what it rests on, and how a kind is served', async () => {
  const { discovery } = await loadBundledCatalog();
  expect(discovery.basis).toEqual({ source: 'bundled', version: '1.34' });
  expect(servedKind(discovery, 'apps/v1', 'Deployment')).toMatchObject({
    resource: 'deployments',
    namespaced: true,
    subresources: ['scale', 'status'],
    shortNames: ['deploy'],
  });
});

test('each release has a schema for every kind', async () => {
  const versions = await bundledReleases();
  expect(versions).toEqual(['1.25', '1.29', '1.30', '1.31', '1.32', '1.33', '1.34']);
  for (const version of versions) {
    const { discovery, schemaOf } = (await loadRelease(version)).catalog;
    expect(discovery.kinds.filter(({ apiVersion, kind }) => !schemaOf(apiVersion, kind)?.properties)).toEqual([]);
  }
});

test('holds no description text, but keeps the fields that are named description', async () => {
  const { openApi } = await loadBundledCatalog();
  expect(JSON.stringify(openApi)).not.toContain('"description":"');
  const priorityClass = kindSchemas(openApi)('scheduling.k8s.io/v1', 'PriorityClass');
  expect(priorityClass.properties.description.type).toBe('string');
});
