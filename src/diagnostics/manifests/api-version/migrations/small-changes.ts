// The kinds whose new version differs in a field or two.
import { isAbsent, itemsOf, nodeAt, stringAt } from '../../../../yaml/tree';
import { valueOf } from '../../../../yaml/value';
import { mapAt, mapsAt, type Migrate } from './migration';

/** An empty selector matched no pod, and in v1 it matches all. No selector matches none in both. */
export const migrateDisruptionBudget: Migrate = (root, migration) => {
  const [spec, selector] = [mapAt(root, 'spec'), mapAt(root, 'spec', 'selector')];
  if (!spec || !selector || selector.open) return;
  const isEmpty = selector.entries.every(
    ({ value }) => isAbsent(value) || /^(\{\}|\[\])$/.test(JSON.stringify(valueOf(value))),
  );
  if (isEmpty && !mapAt(selector, 'matchLabels')?.open) migration.remove(spec, 'selector');
};

export const migrateAlphaCronJob: Migrate = (root, migration) => {
  if (migration.lacks(root, 'spec', 'successfulJobsHistoryLimit'))
    migration.say('successfulJobsHistoryLimit becomes 3');
  if (migration.lacks(root, 'spec', 'failedJobsHistoryLimit')) migration.say('failedJobsHistoryLimit becomes 1');
};

export const migrateAlphaRbac: Migrate = (root, migration) => {
  // The successor of each apiVersion, apiGroup, follows from the kind beside it.
  const roleRef = mapAt(root, 'roleRef');
  if (roleRef) migration.remove(roleRef, 'apiVersion');
  for (const subject of mapsAt(root, 'subjects')) {
    migration.remove(subject, 'apiVersion');
    if (stringAt(subject, 'kind') === 'User' && stringAt(subject, 'name') === '*') {
      migration.set(subject, 'kind', 'Group');
      migration.set(subject, 'name', 'system:authenticated');
      migration.guess('the user * becomes the group system:authenticated');
    }
  }
};

export const migrateEndpointSlice: Migrate = (root, migration) => {
  for (const endpoint of mapsAt(root, 'endpoints')) {
    const topology = mapAt(endpoint, 'topology');
    for (const { key, value } of topology?.entries ?? []) {
      const field = key === 'kubernetes.io/hostname' ? 'nodeName' : key === 'topology.kubernetes.io/zone' && 'zone';
      if (!field || value.type !== 'scalar') migration.say('drops the topology beyond node and zone');
      else if (!nodeAt(endpoint, field)) migration.set(endpoint, field, value.value);
    }
    migration.remove(endpoint, 'topology');
  }
};

export const migratePriorityLevel: Migrate = (root, migration) => {
  const limited = mapAt(root, 'spec', 'limited');
  if (!limited) return;
  // Zero stood for the default, and in v1 it is zero.
  const shares = ['assuredConcurrencyShares', 'nominalConcurrencyShares'].find((key) => nodeAt(limited, key));
  if (shares && valueOf(nodeAt(limited, shares)) === 0) migration.set(limited, shares, 30);
  migration.rename(limited, 'assuredConcurrencyShares', 'nominalConcurrencyShares');
};

const EXACT_REQUEST = [
  'deviceClassName',
  'selectors',
  'allocationMode',
  'count',
  'adminAccess',
  'tolerations',
  'capacity',
];

export const migrateResourceClaim: Migrate = (root, migration) => {
  const spec = mapAt(root, 'spec', 'spec') ?? mapAt(root, 'spec');
  for (const request of mapsAt(spec, 'devices', 'requests')) {
    const moved = EXACT_REQUEST.filter((key) => nodeAt(request, key)).map((key) => [key, migration.move(request, key)]);
    if (moved.length > 0) migration.set(request, 'exactly', Object.fromEntries(moved));
  }
};

export const migrateSigningRequest: Migrate = (root, migration) => {
  const spec = mapAt(root, 'spec');
  if (!spec) return;
  migration.fillIn(spec, { usages: ['digital signature', 'key encipherment'] });
  if (!migration.lacks(spec, 'signerName') && stringAt(spec, 'signerName') !== 'kubernetes.io/legacy-unknown') return;
  const serves = itemsOf(nodeAt(spec, 'usages')).some((usage) => valueOf(usage) === 'server auth');
  const signer = serves ? 'kubernetes.io/kubelet-serving' : 'kubernetes.io/kube-apiserver-client';
  migration.set(spec, 'signerName', signer);
  migration.guess(`the signer is taken to be ${signer}`);
};

export const migrateAlphaRuntimeClass: Migrate = (root, migration) => {
  const spec = mapAt(root, 'spec');
  if (!spec) return;
  migration.remove(root, 'spec');
  for (const { key, value } of spec.entries) {
    migration.set(root, key === 'runtimeHandler' ? 'handler' : key, valueOf(value));
  }
};

export const migrateAccessReview: Migrate = (root, migration) => {
  const spec = mapAt(root, 'spec');
  if (spec) migration.rename(spec, 'group', 'groups');
};
