import type { Pod } from '../../../src/diagnostics/health/pods/pod';
import type { WarningEvent } from '../../../src/diagnostics/health/pods/warning-event';

export function pod(name: string, more: Partial<Pod> = {}): Pod {
  const state = { phase: 'Running', terminating: false, ready: true, containers: [] };
  return { namespace: 'ops', name, uid: name, labels: {}, serviceAccount: name, ...state, ...more };
}

export function owner(kind: string, name: string, apiVersion = 'apps/v1') {
  return { apiVersion, kind, name };
}

export function warning(involved: object, more: Partial<WarningEvent> = {}): WarningEvent {
  const common = { reason: 'Failed', message: 'It broke.', reporter: '', instance: '', count: 1 };
  return { involved: { apiVersion: 'v1', kind: 'Pod', namespace: 'ops', name: 'a', ...involved }, ...common, ...more };
}

export function finding(id, state, count = 1, symptoms?) {
  return {
    id,
    code: 'other-error',
    message: 'It failed.',
    severity: state === 'resolved' ? 'info' : 'error',
    state,
    history: { count },
    symptoms,
  };
}
