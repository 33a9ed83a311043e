import { expect, test } from 'vitest';
import { loadBundledCatalog } from '../../../src/cluster/targets/bundled-catalog';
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

test('has a schema for every kind', async () => {
  const { discovery, openApi } = await loadBundledCatalog();
  const schemaOf = kindSchemas(openApi);
  expect(discovery.kinds.filter(({ apiVersion, kind }) => !schemaOf(apiVersion, kind)?.properties)).toEqual([]);
});

test('holds no description text, but keeps the fields that are named description', async () => {
  const { openApi } = await loadBundledCatalog();
  expect(JSON.stringify(openApi)).not.toContain('"description":"');
  const priorityClass = kindSchemas(openApi)('scheduling.k8s.io/v1', 'PriorityClass');
  expect(priorityClass.properties.description.type).toBe('string');
});
