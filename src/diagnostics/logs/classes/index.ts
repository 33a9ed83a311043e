import type { LogClass } from '../matching/log-class';
import * as access from './access';
import * as admission from './admission';
import * as clients from './clients';
import * as connection from './connection';
import * as controllers from './controllers';
import * as definitions from './definitions';
import * as discovery from './discovery';
import * as extensions from './extensions';
import * as finalizers from './finalizers';
import * as notices from './notices';
import * as objects from './objects';
import * as otherError from './other-error';
import * as routine from './routine';
import * as answers from './services/answers';
import * as credentials from './services/credentials';
import * as dns from './services/dns';
import * as network from './services/network';
import * as tls from './services/tls';
import * as containers from './workloads/containers';
import * as pods from './workloads/pods';
import * as references from './workloads/references';
import * as releases from './workloads/releases';
import * as rendering from './workloads/rendering';
import * as stops from './workloads/stops';
import * as storage from './workloads/storage';
import * as waits from './workloads/waits';

const TOPICS: readonly Readonly<Record<string, LogClass>>[] = [
  access,
  admission,
  finalizers,
  answers,
  clients,
  connection,
  containers,
  controllers,
  credentials,
  definitions,
  discovery,
  dns,
  extensions,
  network,
  notices,
  objects,
  otherError,
  pods,
  references,
  releases,
  rendering,
  routine,
  stops,
  storage,
  tls,
  waits,
];

/** Every class that a file of this folder exports, by rank. */
export const LOG_CLASSES: readonly LogClass[] = TOPICS.flatMap((topic) => Object.values(topic)).sort(
  (a, b) => a.rank - b.rank,
);

export function classOf(code: string): LogClass | undefined {
  return LOG_CLASSES.find((logClass) => logClass.code === code);
}
