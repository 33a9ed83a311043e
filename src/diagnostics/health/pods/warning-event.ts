import type { CoreV1Event } from '@kubernetes/client-node';
import type { Wire } from '../../../model/wire';
import { timeOf } from './pod';

/** An event of type Warning. */
export interface WarningEvent {
  readonly reason: string;
  readonly message: string;
  readonly involved: {
    readonly apiVersion: string;
    readonly kind: string;
    readonly namespace?: string;
    readonly name: string;
    readonly uid?: string;
  };
  /** The component that reported it, and its instance, which is often a pod's name. */
  readonly reporter: string;
  readonly instance: string;
  readonly count: number;
  readonly firstSeen?: number;
  readonly lastSeen?: number;
}

const MESSAGE_LENGTH = 4096;

/** events.k8s.io and the core events API fill different fields, and both are in use. */
export function warningEventOf(event: Wire<CoreV1Event>): WarningEvent {
  const { apiVersion = 'v1', kind = '', namespace, name = '', uid } = event.involvedObject;
  const firstSeen = timeOf(event.firstTimestamp ?? event.eventTime ?? event.metadata.creationTimestamp);
  return {
    reason: event.reason ?? '',
    message: (event.message ?? '').slice(0, MESSAGE_LENGTH),
    involved: { apiVersion, kind, namespace, name, uid },
    reporter: event.source?.component ?? event.reportingComponent ?? '',
    instance: event.reportingInstance ?? '',
    count: event.series?.count ?? event.count ?? 1,
    firstSeen,
    lastSeen: timeOf(event.series?.lastObservedTime ?? event.lastTimestamp) ?? firstSeen,
  };
}
