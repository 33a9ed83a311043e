// What the words of a status say about an object's health.

/** Conditions that report trouble when they are true. Any other reports it when it is false. */
const BAD_WHEN_TRUE =
  /Pressure$|Unavailable$|Fail(?:ed|ure|ing)|Degraded|Stalled|Error|Invalid|Denied|Deadlock|Problem|Unhealthy|Conflicted|NotReady|Missing|Blocked|Pending$/;
const BAD_WHEN_FALSE =
  /(?:Ready|Available|Healthy|Synced|Succeeded|Successful|Released|Reconciled|Accepted|Programmed|Established|Scheduled|Valid|Installed|ResolvedRefs|Active|AbleToScale|Operation|Initialized|Provisioned|Deployed|Admitted|Applied|Bound|Launched|Registered)$/;
const BAD_STATE =
  /^(?:Init:)?(?:\w*(?:Err(?:or)?|Fail(?:ed|ure)|BackOff)\w*|failed|error|errored|invalid|unhealthy|FAILED|ERROR|OOMKilled|Evicted|Degraded|Unhealthy|Unavailable|NotReady|Lost|Missing|ContainerStatusUnknown|InvalidImageName|ContainerCannotRun|OutOf(?:cpu|memory|pods)|pending-\w+)(?:,\w+)?$/;
/** Every object passes through these, so they are trouble only if they last. */
const PASSING_STATE =
  /^(?:[Pp]ending|Provisioning|[Ii]nitializing|Installing|Creating|Deleting|ContainerCreating|PodInitializing|Terminating|Unknown|Init:\d+\/\d+)$/;

/** Undefined for a condition whose type does not tell which way is good. */
export function isConditionBad(type: string, status: string, reason = '', message = ''): boolean | undefined {
  if (reason.endsWith('Completed')) return false;
  if (BAD_WHEN_TRUE.test(type)) return status === 'True';
  if (BAD_WHEN_FALSE.test(type)) {
    return status === 'False' || (status === 'Unknown' && (message !== '' || /Unknown|Fail|Err/.test(reason)));
  }
  return /Fail|Err|Exceeded/.test(reason) && !/^No[A-Z]/.test(reason) ? true : undefined;
}

export function isBadState(state: string): boolean {
  return BAD_STATE.test(state) && !/^No[A-Z]/.test(state);
}

/** `age` is as kubectl prints it. Where a table gives none, nothing says that the state is new. */
export function isStuck(state: string, age: string | undefined): boolean {
  return PASSING_STATE.test(state) && (age === undefined || isOld(age));
}

export function isOld(age: string | undefined): boolean {
  return /^(?:\d+[mhdy]|(?:[6-9]\d|\d{3})s)/.test(age ?? '');
}
