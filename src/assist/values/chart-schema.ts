import { propertyOf, type Schema } from '../../model/target/schema';
import type { YamlDocument } from '../../yaml/tree';
import { schemaOfDefaults } from './defaults';
import { schemaOfJson } from './json-schema';
import { merged } from './merged-schema';

/** What a chart or a subchart says of its values. */
export interface ChartValues {
  /** The keys under which the top chart's values hold its own. */
  readonly mount: readonly string[];
  readonly defaults?: YamlDocument;
  /** The text of its values.schema.json. */
  readonly schema?: string;
}

/** The values of a release as one schema. `charts` has each chart before its subcharts, whose defaults it overrides. */
export function schemaOfCharts(charts: readonly ChartValues[]): Schema | undefined {
  const mounted = (mount: readonly string[], schema: Schema | undefined): (Schema | undefined)[] => {
    // A subchart's globals are set at the top too.
    const global = mount.length > 0 ? propertyOf(schema, 'global') : undefined;
    const below = mount.reduceRight((inner, key) => ({ type: 'object', properties: { [key]: inner ?? {} } }), schema);
    return [below, global && { properties: { global } }];
  };
  return merged([
    ...charts.flatMap(({ mount, defaults }) => mounted(mount, defaults && schemaOfDefaults(defaults))),
    ...charts.flatMap(({ mount, schema }) => mounted(mount, schema === undefined ? undefined : schemaOfJson(schema))),
  ]);
}
