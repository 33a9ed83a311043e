import { asObject, asObjects, type JsonObject } from '../../../model/target/json';
import { isBadState, isConditionBad } from '../../logs/entries/health';
import { objectsAt, textAt, timeAt, valueAt } from './fields';

/** One thing in a status that reports trouble: a condition, a phase or an error field. */
export interface Complaint {
  /** Such as `Ready=False` or `health Degraded`. */
  readonly label: string;
  /** The condition's type, or the field. */
  readonly type: string;
  readonly reason: string;
  readonly message: string;
  readonly since?: number;
  /** It says that work is under way, which is trouble only if it lasts. */
  readonly isPassing: boolean;
}

const PASSING_WORDS = [
  ...['Pending', 'Progressing', 'InProgress', 'Reconciling', 'Provisioning', 'Initializing', 'Installing', 'Creating'],
  ...['Updating', 'Upgrading', 'Issuing', 'Waiting', 'Starting', 'Deploying', 'OutOfSync'],
];
const PASSING = new RegExp(`^(?:${PASSING_WORDS.join('|')})$`, 'i');
const VERDICT = /^(?:Ready|Available|Healthy|Synced)$/;
/** What these say is a choice or a fact, whichever way they point. */
const NEUTRAL = /^(?:Scaling)?(?:Paused|Suspended|Limited)$|^(?:Active|Fallback|DisruptionAllowed)$/;
/** Older API conventions give a phase or a state instead of conditions. */
const STATE_FIELDS = ['phase', 'state', 'status', 'health'];
const ERROR_FIELDS = ['errorMessage', 'failureMessage', 'error'];
const MESSAGE_FIELDS = ['message', ...ERROR_FIELDS, 'failureReason', 'reason'];

export function conditionOf(object: JsonObject, type: string): JsonObject | undefined {
  return objectsAt(object, 'status', 'conditions').findLast((condition) => condition.type === type);
}

/** Of the status itself and of its direct parts, as a route has one for each Gateway. */
export function complaintsOf(object: JsonObject): Complaint[] {
  const status = asObject(object.status) ?? {};
  const parts = Object.entries(status).filter(([key]) => !/^(?:conditions$|history|last|previous)/.test(key));
  const conditions = [status, ...parts.flatMap(([, part]) => asObjects(part) ?? [asObject(part) ?? {}])];
  const isWell = ['Ready', 'Available'].some((type) => conditionOf(object, type)?.status === 'True');
  const fromConditions = conditions
    .flatMap(latestConditions)
    .filter((condition) => !isWell || !isAside(condition))
    .flatMap((condition) => conditionComplaint(condition, isWell));
  // A phase is only a summary of the conditions, where there is a Ready condition.
  if (conditionOf(object, 'Ready')) return fromConditions;
  const ofParts = (haveEnded: boolean): Complaint[] =>
    parts.flatMap(([key, part]) =>
      (timeAt(part, 'finishedAt') !== undefined) === haveEnded ? stateComplaint(part, key) : [],
    );
  const [own] = [...stateComplaint(status, ''), ...flagComplaint(status)];
  const current = [...fromConditions, ...(own ? [own] : []), ...ofParts(false)];
  // An operation that has ended may explain today's trouble, but is none by itself.
  return current.length > 0 ? [...current, ...ofParts(true)] : [];
}

/** A few words for a status without complaints. */
export function summaryOf(object: JsonObject): string | undefined {
  const met = ['Ready', 'Available', 'Complete', 'Succeeded', 'Programmed', 'Established', 'Accepted'].find(
    (type) => conditionOf(object, type)?.status === 'True',
  );
  const states = STATE_FIELDS.map((key) => textAt(object, 'status', key) ?? textAt(object, 'status', key, 'status'));
  return met ?? states.find((state) => state && state.length < 40);
}

/** Some controllers append a condition for each change, so the last of a type is the one that holds. */
function latestConditions(part: JsonObject): JsonObject[] {
  return [...new Map(objectsAt(part, 'conditions').map((condition) => [condition.type, condition])).values()];
}

/** Beside Ready=True, a false condition such as UpgradeAvailable is a mere fact, unless its words report a failure. */
function isAside(condition: JsonObject): boolean {
  const words = `${textAt(condition, 'reason') ?? ''} ${textAt(condition, 'message') ?? ''}`;
  const isVerdict = VERDICT.test(textAt(condition, 'type') ?? '');
  return (
    condition.status === 'False' && !isVerdict && !/fail|error|invalid|denied|not ?found|unable|cannot/i.test(words)
  );
}

function conditionComplaint(condition: JsonObject, isWell: boolean): Complaint[] {
  const [type = '', reason = '', message = ''] = ['type', 'reason', 'message'].map((key) => textAt(condition, key));
  // Argo CD's conditions have no status: one that is listed holds.
  const status = textAt(condition, 'status') ?? (condition.status === false ? 'False' : 'True');
  const isUndecided = status === 'Unknown' && (type === 'Ready' || (!isWell && VERDICT.test(type)));

  const isChosen = type !== 'Ready' && /(?:Disabled|Paused|Suspended|NotRequired|NotApplicable)$/.test(reason);
  const isBad = NEUTRAL.test(type) || isChosen ? false : isConditionBad(type, status, reason, message);
  if (!isBad && !isUndecided) return [];
  const since = timeAt(condition, 'lastTransitionTime');
  const isPassing =
    PASSING.test(reason) || condition.severity === 'Info' || (status === 'Unknown' && !/Fail|Err|Unknown/.test(reason));
  return [{ label: `${type}=${status}`, type, reason, message, since, isPassing }];
}

/** A status with `ready: false`, or with a sentence in a field for errors. */
function flagComplaint(status: JsonObject): Complaint[] {
  const error = ERROR_FIELDS.map((key) => textAt(status, key)).find((text) => text?.includes(' '));
  if (status.ready === true || (status.ready !== false && !error)) return [];
  const [type, label] = error ? ['error', 'an error'] : ['ready', 'ready=false'];
  return [{ label, type, reason: '', message: error ?? textAt(status, 'message') ?? '', isPassing: !error }];
}

function stateComplaint(part: unknown, name: string): Complaint[] {
  const message = MESSAGE_FIELDS.map((key) => textAt(part, key)).find(Boolean) ?? '';
  const since = timeAt(part, 'lastTransitionTime') ?? timeAt(part, 'finishedAt');
  for (const key of STATE_FIELDS) {
    const state = valueAt(part, key);
    if (typeof state !== 'string') continue;
    const isPassing = PASSING.test(state) || /^unknown$/i.test(state);
    if (!isPassing && !isBadState(state)) continue;
    const type = name || key;
    return [{ label: `${type} ${state}`, type, reason: '', message, since, isPassing }];
  }
  return [];
}
