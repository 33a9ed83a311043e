// An event outlives its cause by an hour, so only those that can still hold are taken.
import type { CoreV1Event } from '@kubernetes/client-node';
import type { Finding } from '../../../model/finding';
import { firstOfEach } from '../../../model/group-by';
import type { JsonObject } from '../../../model/target/json';
import type { Wire } from '../../../model/wire';
import { type WarningEvent, warningEventOf } from '../pods/warning-event';
import { nameOf, textAt } from './fields';
import { knownCause, liveFinding, quoted, sentence } from './live-finding';

export interface ObjectEvent extends WarningEvent {
  readonly isWarning: boolean;
}

/** Newest first. Those of an earlier object with the same name are left out. */
export function eventsAbout(object: JsonObject, events: readonly JsonObject[]): ObjectEvent[] {
  const uid = textAt(object, 'metadata', 'uid');
  return events
    .map((event) => ({ ...warningEventOf(event as unknown as Wire<CoreV1Event>), isWarning: event.type === 'Warning' }))
    .filter(({ involved }) => involved.kind === object.kind && [undefined, '', uid].includes(involved.uid))
    .reverse()
    .sort((a, b) => (b.lastSeen ?? 0) - (a.lastSeen ?? 0));
}

/** The last warning of each reason. Event times are whole seconds. */
export function warningsSince(events: readonly ObjectEvent[], since: number): ObjectEvent[] {
  const warnings = events.filter(({ isWarning, lastSeen = Infinity }) => isWarning && lastSeen >= since - 1000);
  return firstOfEach(warnings, ({ reason }) => reason);
}

export function eventFinding(
  object: JsonObject,
  { reason, message }: Pick<WarningEvent, 'reason' | 'message'>,
  severity: Finding['severity'],
): Finding {
  const said = sentence(`Event ${quoted(reason)} on ${nameOf(object)}: ${quoted(message)}`);
  const known = knownCause(object, message);
  if (known) return { ...known, severity, evidence: [said] };
  const facts = { reason: quoted(message) };
  return liveFinding(object, { code: 'other-error', severity, title: quoted(reason), message: said, facts }, reason);
}
