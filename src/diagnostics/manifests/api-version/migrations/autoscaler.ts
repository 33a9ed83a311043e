import { nodeAt, stringAt, type YamlMap } from '../../../../yaml/tree';
import { valueOf } from '../../../../yaml/value';
import { mapAt, mapsAt, type Migrate, type Migration } from './migration';

/** Each old field, with the type and the field of the target that it becomes. Of several, the first counted. */
const TARGETS = [
  ['targetAverageUtilization', 'Utilization', 'averageUtilization'],
  ['targetAverageValue', 'AverageValue', 'averageValue'],
  ['averageValue', 'AverageValue', 'averageValue'],
  ['targetValue', 'Value', 'value'],
] as const;

const SOURCES = ['resource', 'containerResource', 'pods', 'object', 'external'];

/** The autoscaler looks its workload up by this apiVersion, so a removed one would leave it idle. */
export const migrateScaleTarget: Migrate = (root, migration) => {
  const target = mapAt(root, 'spec', 'scaleTargetRef') ?? mapAt(root, 'spec', 'scaleRef');
  if (!target || !/^(Deployment|ReplicaSet|StatefulSet)$/.test(stringAt(target, 'kind') ?? '')) return;
  const isRemoved = /^(v1$|extensions\/|apps\/v1beta)/.test(stringAt(target, 'apiVersion') ?? '');
  if (isRemoved || migration.lacks(target, 'apiVersion')) migration.set(target, 'apiVersion', 'apps/v1');
};

export const migrateExtensionsAutoscaler: Migrate = (root, migration) => {
  const spec = mapAt(root, 'spec');
  if (!spec) return;
  migrateScaleTarget(root, migration);
  const target = mapAt(spec, 'scaleRef');
  if (target) for (const key of ['subresource', 'namespace']) migration.remove(target, key);
  migration.rename(spec, 'scaleRef', 'scaleTargetRef');
  const percentage = valueOf(nodeAt(spec, 'cpuUtilization', 'targetPercentage'));
  if (!percentage) return;
  migration.set(spec, 'targetCPUUtilizationPercentage', percentage);
  migration.remove(spec, 'cpuUtilization');
};

export const migrateAutoscalerMetrics: Migrate = (root, migration) => {
  migrateScaleTarget(root, migration);
  for (const metric of mapsAt(root, 'spec', 'metrics')) {
    for (const source of SOURCES.map((name) => mapAt(metric, name))) if (source) migrateSource(source, migration);
  }
  // In an exported object. The controller writes these again.
  const status = mapAt(root, 'status');
  if (status) migration.remove(status, 'currentMetrics');
};

function migrateSource(source: YamlMap, migration: Migration): void {
  if (nodeAt(source, 'target', 'kind')) migration.rename(source, 'target', 'describedObject');

  const name = migration.move(source, 'metricName');
  if (name) {
    const selector = migration.move(source, 'metricSelector') ?? migration.move(source, 'selector');
    migration.set(source, 'metric', { name, selector });
  }

  const [target, ...unused] = TARGETS.filter(([old]) => nodeAt(source, old));
  if (!target) return;
  const [old, type, field] = target;
  migration.set(source, 'target', { type, [field]: migration.move(source, old) });
  for (const [key] of unused) migration.remove(source, key);
}
