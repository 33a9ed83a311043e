import type { V1APIService } from '@kubernetes/client-node';
import type { Finding } from '../../model/finding';
import type { Wire } from '../../model/wire';
import { shellWord } from '../text/shell';
import { connectionFinding, excerpt } from './problem';

type ApiService = Wire<V1APIService>;

export function apiVersionOf({ spec }: ApiService): string {
  return [spec?.group, spec?.version].filter(Boolean).join('/');
}

export function isUnavailable({ status }: ApiService): boolean {
  return status?.conditions?.some(({ type, status }) => type === 'Available' && status !== 'True') ?? false;
}

/** `backend` is a sentence on the state of the APIService's Service. */
export function apiServiceUnavailable(apiService: ApiService, backend: string | undefined): Finding {
  const { metadata, spec, status } = apiService;
  const name = metadata?.name ?? '';
  const { reason = 'no reason given', message } = status?.conditions?.find(({ type }) => type === 'Available') ?? {};
  const service = spec?.service && `${spec.service.namespace ?? ''}/${spec.service.name ?? ''}`;
  return connectionFinding('apiservice-unavailable', {
    title: `APIService ${name} unavailable`,
    fact: `APIService ${name} is not available (${excerpt([reason, message].filter(Boolean).join(': '))}).`,
    cause:
      reason === 'ServiceNotFound'
        ? 'Its add-on was removed, and the APIService was left behind.'
        : 'The pods of its add-on are not ready, or the control plane cannot reach them.',
    nextStep:
      `Get the pods behind ${service ? `Service ${service}` : 'it'} running. ` +
      `If the add-on is gone for good: kubectl delete apiservice ${shellWord(name)}`,
    object: { kind: 'APIService', name },
    facts: { apiVersion: apiVersionOf(apiService) },
    evidence: backend ? [backend] : undefined,
  });
}

/** For a user who sees the failure in discovery, but not the APIService. */
export function discoveryFailed(apiVersion: string): Finding {
  const name = apiVersion.split('/').reverse().join('.');
  return connectionFinding('apiservice-unavailable', {
    title: `${apiVersion} does not answer`,
    fact: `The server lists ${apiVersion}, but cannot say what it serves.`,
    cause: 'The add-on that serves it is down, or was removed without its APIService.',
    nextStep: `An administrator sees why with: kubectl describe apiservice ${shellWord(name)}`,
    object: { kind: 'APIService', name },
    facts: { apiVersion },
  });
}
