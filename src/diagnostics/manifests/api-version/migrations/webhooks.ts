import { stringAt } from '../../../../yaml/tree';
import { mapsAt, type Migrate } from './migration';

const OLD_DEFAULTS = {
  admissionReviewVersions: ['v1beta1'],
  failurePolicy: 'Ignore',
  matchPolicy: 'Exact',
  timeoutSeconds: 30,
};

export const migrateWebhooks: Migrate = (root, migration) => {
  for (const webhook of mapsAt(root, 'webhooks')) {
    migration.fillIn(webhook, OLD_DEFAULTS);

    // v1 has only the two values under which dry runs reach the webhook.
    const sideEffects = stringAt(webhook, 'sideEffects');
    if (sideEffects === 'Some') {
      migration.set(webhook, 'sideEffects', 'NoneOnDryRun');
      migration.guess('the webhook must skip its side effects on a dry run');
    } else if (sideEffects === 'Unknown' || migration.lacks(webhook, 'sideEffects')) {
      migration.set(webhook, 'sideEffects', 'None');
      migration.say('sideEffects becomes None, so dry runs reach the webhook');
    }
  }
};
