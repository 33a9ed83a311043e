// Writes the bundled releases from real API servers, and then what later releases add to the newest.
import { writeFileSync } from 'node:fs';
import type { CatalogData } from '../../src/cluster/targets/saved/catalog-data';
import { minorOf } from '../../src/model/target/release';
import { ControlPlane } from '../sandbox/control-plane';
import { newerFields } from './newer-fields';
import { BUNDLED_SERVERS, releaseDataOf } from './servers';

async function generate(): Promise<void> {
  const releases: CatalogData[] = [];
  for (const version of BUNDLED_SERVERS) {
    const plane = await ControlPlane.start({ version });
    releases.push(await releaseDataOf(plane).finally(() => plane.stop()));
  }
  writeFileSync('src/cluster/targets/saved/releases.json', packed(releases));
  const newer = newerFields(releases.at(-1)?.schemas ?? {});
  writeFileSync('src/diagnostics/manifests/releases/newer-fields.json', `${JSON.stringify(newer, undefined, 2)}\n`);
}

/** In the shape of `PackedReleases`, with a line for each kind, schema and release. */
function packed(releases: readonly CatalogData[]): string {
  const [kinds, schemas] = [new Map<string, number>(), new Map<string, number>()];
  const indexIn = (table: Map<string, number>, value: unknown): number => {
    const line = JSON.stringify(value);
    const index = table.get(line) ?? table.size;
    table.set(line, index);
    return index;
  };
  const lines = releases.map(({ serverVersion = '', deprecations, ...data }) => {
    const own = {
      kinds: data.kinds.map((kind) => indexIn(kinds, kind)),
      schemas: Object.entries(data.schemas).map((entry) => indexIn(schemas, entry)),
    };
    return `"1.${minorOf(serverVersion)}":${JSON.stringify({ serverVersion, deprecations, ...own })}`;
  });
  const joined = (some: Iterable<string>): string => `\n${[...some].join(',\n')}\n`;
  return `{"releases":{${joined(lines)}},"kinds":[${joined(kinds.keys())}],"schemas":[${joined(schemas.keys())}]}\n`;
}

void generate();
