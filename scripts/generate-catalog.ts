// Writes the bundled catalog from a real API server: npx tsx scripts/generate-catalog.ts
import { writeFileSync } from 'node:fs';
import { CATALOG_VERSION, catalogTextOf } from './catalog-text';
import { ControlPlane } from './sandbox/control-plane';

async function generate(): Promise<void> {
  const plane = await ControlPlane.start({ version: CATALOG_VERSION });
  try {
    writeFileSync('src/cluster/targets/bundled-catalog.json', await catalogTextOf(plane));
  } finally {
    await plane.stop();
  }
}

void generate();
