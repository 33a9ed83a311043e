import type { Discovery } from '../../model/target/discovery';

/** The built-in kinds, for when no cluster can be asked. `openApi` is one v3 document for all of them. */
export async function loadBundledCatalog(): Promise<{ discovery: Discovery; openApi: unknown }> {
  // Imported here, so that a run with a cluster never builds these objects.
  const { version, kinds, openApi } = (await import('./bundled-catalog.json')).default;
  return { discovery: { basis: { source: 'bundled', version }, kinds, unknown: [] }, openApi };
}
