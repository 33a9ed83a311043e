import { shortened } from '../../text/plain-text';
import type { LogClass } from '../matching/log-class';
import { finalizersForbidden, rbacEscalation, rbacForbidden, unexplainedRefusal } from './access';
import { apiserverUnreachable, etcdTrouble, tlsUntrusted, unauthorized } from './connection';
import { cacheSyncTimeout, leaderElectionLost, panic, schemeNotRegistered } from './controllers';
import { kindNotServed, notKubernetes, resourceNotServed, resourceTypeUnknown } from './discovery';
import { admissionDenied, apiserviceUnavailable, webhookUnavailable } from './extensions';
import { immutableField, invalidObject, namespaceTerminating, podSecurity, quotaExceeded } from './objects';
import { crashLoop, imagePull, unschedulable } from './pods';
import { alreadyExists, apiDeprecated, conflict, objectNotFound, throttled, watchExpired } from './routine';

export const otherError: LogClass = {
  code: 'other-error',
  severity: 'error',
  patterns: [],
  identity: ['reason'],
  title: ({ reason = 'An error' }) => shortened(reason, 48),
  message: ({ reason = 'An error with no message.' }) => reason,
  meaning: 'An error of no known class. Entries that differ only in names and numbers are counted together.',
  cause:
    "It is none of the cluster's usual refusals, so suspect the program's own settings, or a service that it calls.",
  nextStep: "Read the innermost error, at the end of the message, and search the project's issues for it.",
};

/** An entry gets the first class that matches, so a class stands above those whose words it can quote. */
export const LOG_CLASSES: readonly LogClass[] = [
  // They quote the error of a registry, a webhook or a volume, which is not about the API server.
  imagePull,
  admissionDenied,
  webhookUnavailable,
  unschedulable,
  // The API server said why it refused.
  kindNotServed,
  finalizersForbidden,
  rbacEscalation,
  namespaceTerminating,
  podSecurity,
  quotaExceeded,
  rbacForbidden,
  immutableField,
  invalidObject,
  etcdTrouble,
  schemeNotRegistered,
  resourceTypeUnknown,
  // The request got no proper answer.
  apiserviceUnavailable,
  notKubernetes,
  tlsUntrusted,
  unauthorized,
  unexplainedRefusal,
  apiserverUnreachable,
  resourceNotServed,
  // What follows from those, and so quotes them.
  panic,
  crashLoop,
  conflict,
  leaderElectionLost,
  cacheSyncTimeout,
  watchExpired,
  throttled,
  alreadyExists,
  objectNotFound,
  apiDeprecated,
  otherError,
];

export function classOf(code: string): LogClass | undefined {
  return LOG_CLASSES.find((logClass) => logClass.code === code);
}
