import { type ComparedField, membersOf } from './compared-field';
import { differencesIn } from './differences';
import { type Frozen, frozenFields, isBefore, type UpdateRule } from './frozen';

const KEEP_PODS = 'delete the StatefulSet with --cascade=orphan, which keeps its pods and claims, and apply it again';
const NEW_JOB = 'delete the Job first, or give it a new name';
const NEW_POD = 'delete the Pod first, or give it a new name';

/** The server writes these into a Job's selector and template. */
const JOB_LABELS = ['controller-uid', 'job-name'].flatMap((name) => [name, `batch.kubernetes.io/${name}`]);
const CONTAINER_LISTS = ['containers', 'initContainers'];
const PLACEMENT = ['nodeSelector', 'affinity.nodeAffinity'];

export function selectorOf(kind: string): UpdateRule {
  return frozenFields(`a ${kind}`, ['spec.selector'], `delete the ${kind}, which stops its pods, and apply it again`);
}

export const statefulSet: UpdateRule = (object, minorVersion) => {
  const paths = ['spec.serviceName', 'spec.podManagementPolicy'];
  if (isBefore(30, minorVersion)) paths.push('spec.revisionHistoryLimit');
  const except = ['apiVersion', 'kind', 'status', 'metadata.creationTimestamp'].map(
    (key) => `spec.volumeClaimTemplates.${key}`,
  );
  return [
    ...selectorOf('StatefulSet')(object, minorVersion),
    ...frozenFields('a StatefulSet', paths, KEEP_PODS)(object, minorVersion),
    {
      differences: differencesIn(object.at('spec.volumeClaimTemplates'), { except, minorVersion }),
      rule: "a StatefulSet's volumeClaimTemplates cannot change",
      advice: `${KEEP_PODS}. Claims that exist must be changed one by one`,
    },
  ];
};

export const job: UpdateRule = (object, minorVersion) => {
  const paths = ['completionMode', 'podFailurePolicy', 'backoffLimitPerIndex', 'successPolicy', 'managedBy'];
  if (!mayChangeCompletions(object.get('spec'), minorVersion)) paths.push('completions');
  const except = [
    ...JOB_LABELS.flatMap((label) => [`selector.matchLabels.${label}`, `template.metadata.labels.${label}`]),
    // serviceAccount is an old name that yields to serviceAccountName.
    ...['metadata.creationTimestamp', 'spec.serviceAccount', ...mutableWhileSuspended(object, minorVersion)].map(
      (path) => `template.${path}`,
    ),
  ].map((path) => `spec.${path}`);
  return ['selector', 'template', ...paths].map((path) => ({
    differences: differencesIn(object.get('spec').get(path), { except, minorVersion }),
    rule: `a Job's ${path} cannot change`,
    advice: NEW_JOB,
  }));
};

/** From 1.27 on, an indexed Job can be scaled, with completions and parallelism alike. */
function mayChangeCompletions(spec: ComparedField, minorVersion: number | undefined): boolean {
  if (spec.get('completionMode').live !== 'Indexed' || isBefore(27, minorVersion)) return false;
  const parallelism = spec.get('parallelism').merged;
  return parallelism === undefined || (parallelism ?? 1) === spec.get('completions').merged;
}

function mutableWhileSuspended(object: ComparedField, minorVersion: number | undefined): string[] {
  if (object.at('spec.suspend').live !== true) return [];
  const scheduling = [
    ...['metadata.labels', 'metadata.annotations'],
    ...[...PLACEMENT, 'tolerations', 'schedulingGates'].map((path) => `spec.${path}`),
  ];
  if (!isBefore(35, minorVersion)) return [...scheduling, ...CONTAINER_LISTS.map((list) => `spec.${list}.resources`)];
  return object.at('status.startTime').live === undefined ? scheduling : [];
}

export const pod: UpdateRule = (object, minorVersion): Frozen[] => {
  const spec = object.get('spec');
  const isGated = membersOf(spec.get('schedulingGates').live).length > 0;
  const except = [
    ...['activeDeadlineSeconds', 'tolerations', 'schedulingGates', 'serviceAccount', 'ephemeralContainers'],
    ...CONTAINER_LISTS.map((list) => `${list}.image`),
    ...(isGated ? PLACEMENT : []),
    // A negative grace period may be put right.
    ...(Number(spec.get('terminationGracePeriodSeconds').live) < 0 ? ['terminationGracePeriodSeconds'] : []),
  ].map((path) => `spec.${path}`);
  const differences = differencesIn(spec, { except, minorVersion }).filter(
    // A request that is left out is filled in from the limit.
    ({ at, how }) => !(how === 'removed' && at.keys.includes('requests')),
  );
  return [{ differences, rule: "little but the images can change in a Pod's spec", advice: NEW_POD }];
};
