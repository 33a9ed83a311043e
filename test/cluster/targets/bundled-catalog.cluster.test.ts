import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CATALOG_VERSION, catalogTextOf } from '../../../scripts/catalog-text';
import { describeWith, useControlPlane } from '../../support/cluster';

describeWith('cluster')('the bundled catalog', () => {
  const plane = useControlPlane({ version: CATALOG_VERSION });

  test('is what scripts/generate-catalog.ts writes', async () => {
    const committed = readFileSync('src/cluster/targets/bundled-catalog.json', 'utf8');
    expect(committed.split(/\r?\n/)).toEqual((await catalogTextOf(plane())).split('\n'));
  });
});
