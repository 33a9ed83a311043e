import { shortened } from '../../text/plain-text';
import type { LogClass } from '../matching/log-class';

export const otherError: LogClass = {
  code: 'other-error',
  rank: Infinity,
  severity: 'error',
  patterns: [],
  identity: ['reason'],
  title: ({ reason = 'An error' }) => shortened(reason, 48),
  message: ({ reason = 'An error with no message.' }) => reason,
  meaning: 'An error of no known class. Entries that differ only in names and numbers are counted together.',
  cause: "It is none of the usual failures of a cluster or a service, so suspect the program's own settings and input.",
  nextStep: "Read the innermost error, at the end of the message, and search the project's issues for it.",
  examples: [
    'failed to renew lease database/creds/shop/1f: the lease is unknown',
    "Parameter 'name' is invalid: must be lower case",
    'Get "https://10.43.0.1:443/api/v1/namespaces/shop/pods?limit=500": context canceled',
    'bucket "archive" already exists',
    'chart "web" not found in the repository',
  ],
};
