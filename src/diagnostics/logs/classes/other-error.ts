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
  cause:
    "It is none of the cluster's usual refusals, so suspect the program's own settings, or a service that it calls.",
  nextStep: "Read the innermost error, at the end of the message, and search the project's issues for it.",
  examples: [
    'dial tcp 10.4.0.7:5432: connect: connection refused',
    'Get "http://prometheus:9090/api/v1/query": dial tcp 10.43.0.8:9090: i/o timeout',
    'Get "https://vault.example.com/v1/sys/health": x509: certificate signed by unknown authority',
    'Get "https://node-1:10250/containerLogs/shop/web/web": error dialing backend: dial tcp: i/o timeout',
    "googleapi: Error 403: Quota 'CPUS' exceeded. Limit: 24.0, quotaExceeded",
    'AccessDenied: User: arn:aws:iam::1:user/ci is not authorized to perform: s3:PutObject, status code: 403',
    'failed to renew lease database/creds/shop/1f: permission denied',
    'Liveness probe failed: Get "https://10.1.2.3:9443/healthz?timeout=5s": net/http: TLS handshake timeout',
    'Unable to connect to the server kafka:9092',
    "Parameter 'name' is invalid: must be lower case",
    'Get "https://10.43.0.1:443/api/v1/namespaces/shop/pods?limit=500": context canceled',
    'registry answered 401 Unauthorized',
    'bucket "archive" already exists',
    'chart "web" not found in the repository',
    'the server is currently unable to handle the request (get pods)',
  ],
};
