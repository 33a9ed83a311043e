import type { TargetCatalog } from '../../../cluster/targets/target-catalog';
import { type Trail, unread } from '../../../diagnostics/health/objects/trail';
import type { ServedKind } from '../../../model/target/discovery';
import type { JsonObject } from '../../../model/target/json';
import type { LogJob } from '../../logs/log-job';
import { describeUnread, type LiveReader, Unread } from './live-reader';

/** What a step from one object to the next can use. */
export interface Walk {
  readonly reader: LiveReader;
  readonly catalog: TargetCatalog;
  readonly logs: LogJob;
  readonly now: number;
  /** Goes on from another object. It finds nothing at one that the walk has come by. */
  follow(object: JsonObject): Promise<Trail>;
  controllerOf(served: ServedKind, object: JsonObject): Promise<Trail>;
}

export function itemsOf<T>(answer: readonly T[] | Unread): readonly T[] {
  return answer instanceof Unread ? [] : answer;
}

/** Says which of the answers could not be read. */
export function gapsIn(...answers: readonly unknown[]): Trail[] {
  return describeUnread(answers.filter((answer) => answer instanceof Unread)).map(unread);
}
