import type { LogClass } from '../matching/log-class';
import * as access from './access';
import * as clients from './clients';
import * as connection from './connection';
import * as controllers from './controllers';
import * as definitions from './definitions';
import * as discovery from './discovery';
import * as extensions from './extensions';
import * as finalizers from './finalizers';
import * as objects from './objects';
import * as otherError from './other-error';
import * as routine from './routine';
import * as answers from './services/answers';
import * as network from './services/network';
import * as trust from './services/trust';
import * as containers from './workloads/containers';
import * as pods from './workloads/pods';
import * as references from './workloads/references';
import * as releases from './workloads/releases';
import * as rendering from './workloads/rendering';
import * as storage from './workloads/storage';
import * as waits from './workloads/waits';

const TOPICS: readonly Readonly<Record<string, LogClass>>[] = [
  access,
  finalizers,
  answers,
  clients,
  connection,
  containers,
  controllers,
  definitions,
  discovery,
  extensions,
  network,
  objects,
  otherError,
  pods,
  references,
  releases,
  rendering,
  routine,
  storage,
  trust,
  waits,
];

/** Every class that a file of this folder exports, by rank. */
export const LOG_CLASSES: readonly LogClass[] = TOPICS.flatMap((topic) => Object.values(topic)).sort(
  (a, b) => a.rank - b.rank,
);

export function classOf(code: string): LogClass | undefined {
  return LOG_CLASSES.find((logClass) => logClass.code === code);
}
