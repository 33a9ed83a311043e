import { isAbsent, nodeAt, stringAt, type YamlMap } from '../../../../yaml/tree';
import { valueOf } from '../../../../yaml/value';
import { mapAt, type Migrate, type Migration } from './migration';

export const migrateWorkload: Migrate = (root, migration) => {
  const spec = mapAt(root, 'spec');
  if (!spec) return;
  migration.addAbove(spec, 'template');
  migration.remove(spec, 'rollbackTo');
  migration.remove(spec, 'templateGeneration');

  // The old versions took the selector from the pod template's labels.
  if (!migration.lacks(spec, 'selector', 'matchLabels') || !migration.lacks(spec, 'selector', 'matchExpressions'))
    return;
  const selector = mapAt(spec, 'selector');
  const isBareLabels = selector?.entries.some(({ key }) => !key.startsWith('match'));
  const matchLabels = isBareLabels ? migration.move(spec, 'selector') : podLabels(spec, migration);
  if (matchLabels) migration.set(spec, 'selector', { matchLabels });
  else migration.guess('spec.selector is left for you to write');
};

export const migrateExtensionsDeployment: Migrate = (root, migration) => {
  migrateWorkload(root, migration);
  const spec = mapAt(root, 'spec');
  if (!spec) return;
  if (migration.lacks(spec, 'strategy', 'type') || stringAt(spec, 'strategy', 'type') === 'RollingUpdate') {
    migration.fillIn(spec, { strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 1 } } });
  }
  // Both were unlimited, which only a number such as 2147483647 could say.
  if (migration.lacks(spec, 'revisionHistoryLimit')) migration.say('revisionHistoryLimit becomes 10');
  if (migration.lacks(spec, 'progressDeadlineSeconds')) migration.say('progressDeadlineSeconds becomes 600');
};

export const migrateAppsBeta1Deployment: Migrate = (root, migration) => {
  migrateWorkload(root, migration);
  const spec = mapAt(root, 'spec');
  if (spec) migration.fillIn(spec, { revisionHistoryLimit: 2 });
};

/** In batch/v1 the server makes a Job's selector, unless the Job says that its own is meant. */
export const migrateExtensionsJob: Migrate = (root, migration) => {
  const spec = mapAt(root, 'spec');
  if (!spec) return;
  migration.remove(spec, 'autoSelector');
  if (mapAt(spec, 'selector')) migration.fillIn(spec, { manualSelector: true });
};

/** The first DaemonSets and StatefulSets did not restart their pods on a change. */
export const migrateUpdatedOnDelete: Migrate = (root, migration) => {
  migrateWorkload(root, migration);
  const spec = mapAt(root, 'spec');
  if (spec && isAbsent(nodeAt(spec, 'updateStrategy', 'rollingUpdate'))) {
    migration.fillIn(spec, { updateStrategy: { type: 'OnDelete' } });
  }
};

/** The first versions also gave a workload without labels those of its pods, and `kubectl get -l` found it by them. */
export function withPodLabels(migrate: Migrate): Migrate {
  return (root, migration) => {
    migrate(root, migration);
    const [metadata, spec] = [mapAt(root, 'metadata'), mapAt(root, 'spec')];
    if (!metadata || !spec || !migration.lacks(metadata, 'labels')) return;
    const labels = podLabels(spec, migration);
    if (labels) migration.set(metadata, 'labels', labels);
  };
}

function podLabels(spec: YamlMap, migration: Migration): object | undefined {
  const labels = mapAt(spec, 'template', 'metadata', 'labels');
  if (!labels) return undefined;
  // A selector cannot change, so it takes no label that a template writes only sometimes.
  const entries = labels.entries.filter(({ value }) => value.conditional === labels.conditional);
  if (entries.length === 0) return undefined;
  if (labels.open || entries.some(({ value }) => value.type === 'unknown'))
    migration.guess('the labels in the selector must never change');
  return Object.fromEntries(
    entries.map(({ key, value }) => [key, value.type === 'unknown' ? migration.copy(labels, key) : valueOf(value)]),
  );
}
