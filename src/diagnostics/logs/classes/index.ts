import type { LogClass } from '../matching/log-class';
import * as access from './access';
import * as connection from './connection';
import * as controllers from './controllers';
import * as discovery from './discovery';
import * as extensions from './extensions';
import * as objects from './objects';
import * as otherError from './other-error';
import * as pods from './pods';
import * as routine from './routine';

const TOPICS: readonly Readonly<Record<string, LogClass>>[] = [
  access,
  connection,
  controllers,
  discovery,
  extensions,
  objects,
  otherError,
  pods,
  routine,
];

/** Every class that a file of this folder exports, by rank. */
export const LOG_CLASSES: readonly LogClass[] = TOPICS.flatMap((topic) => Object.values(topic)).sort(
  (a, b) => a.rank - b.rank,
);

export function classOf(code: string): LogClass | undefined {
  return LOG_CLASSES.find((logClass) => logClass.code === code);
}
