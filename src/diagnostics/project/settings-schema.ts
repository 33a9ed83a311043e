import { CODES } from '../../model/codes';
import type { Schema } from '../../model/target/schema';

const text = (description: string): Schema => ({ type: 'string', minLength: 1, description });
const texts = (description: string): Schema => ({
  type: 'array',
  items: { type: 'string', minLength: 1, maxLength: 4096 },
  description,
});
const LEVEL: Schema = { type: 'string', enum: ['error', 'warning', 'info', 'off'] };

/** What an override may set too. */
const PER_FILE: Readonly<Record<string, Schema>> = {
  kubernetesVersion: text('Check against this release, such as "1.32", in place of the current context.'),
  snapshot: text('Check against this file from kube-triage snapshot, in place of the current context.'),
  severity: {
    type: 'object',
    properties: Object.fromEntries(CODES.map((code) => [code, LEVEL])),
    description: 'By finding code: another level, or off.',
  },
};

/** Of `.kube-triage.yaml`. Paths and globs start at its folder. */
export const SETTINGS_SCHEMA: Schema = {
  type: 'object',
  properties: {
    ...PER_FILE,
    exclude: texts('Globs of the files and folders that are not checked.'),
    partial: texts('Globs of the files that are patches, in which required fields may be missing.'),
    failOn: { ...text('The lowest level that makes check exit with 1.'), enum: ['error', 'warning'] },
    baseline: text('The findings in this file from check --write-baseline are accepted, and not shown.'),
    overrides: {
      type: 'array',
      description: 'Another target or other levels for some files. Where several match, the last wins.',
      items: {
        type: 'object',
        required: ['files'],
        properties: { files: texts('Globs of the files and folders that it applies to.'), ...PER_FILE },
      },
    },
    charts: {
      type: 'array',
      description: 'How charts are deployed. Each entry is rendered and checked.',
      items: {
        type: 'object',
        required: ['path'],
        properties: {
          path: text("The chart's folder."),
          values: texts('Values files, as for helm -f. The last wins.'),
          set: {
            type: 'object',
            additionalProperties: { type: 'string', nullable: true },
            description: 'Values by their dotted names, as for helm --set. A quoted one stays a string.',
          },
          release: text("The release's name."),
          namespace: text("The release's namespace."),
        },
      },
    },
  },
};
