import type { Code } from '../../../model/codes';
import type { Discovery } from '../../../model/target/discovery';
import type { Facts, Finding } from '../../../model/finding';
import type { Confirmation } from '../confirmation';
import { confirmApiService } from './api-service';
import type { ClusterView } from './cluster-view';
import { confirmKind, confirmResourceType } from './discovery';
import { confirmOwnership, confirmReference } from './named-object';
import { confirmNamespace } from './namespace';
import { confirmName, confirmUnreachable } from './peer';
import { confirmPod } from './pod';
import { confirmWebhook } from './webhook';

type ConfirmationRule = (facts: Facts, cluster: ClusterView, code: Code) => Confirmation | undefined;

const RULES: Partial<Record<Code, ConfirmationRule>> = {
  'kind-not-served': byDiscovery(confirmKind),
  'resource-type-unknown': byDiscovery(confirmResourceType),
  'apiservice-unavailable': confirmApiService,
  'webhook-unavailable': confirmWebhook,
  'namespace-terminating': confirmNamespace,
  'image-pull': confirmPod,
  unschedulable: confirmPod,
  'crash-loop': confirmPod,
  'volume-unavailable': confirmPod,
  'sandbox-failed': confirmPod,
  'start-failed': confirmPod,
  'reference-missing': confirmReference,
  'ownership-conflict': confirmOwnership,
  'dns-failed': confirmName,
  'service-unreachable': confirmUnreachable,
};

/**
 * Whether what a log entry says still holds. Undefined if no rule applies, or an answer has not arrived.
 * `callerNamespace` is that of the pod whose log it is, in which DNS looks for a Service's short name.
 */
export function confirmationOf(
  { code, facts }: Finding,
  cluster: ClusterView,
  callerNamespace?: string,
): Confirmation | undefined {
  return RULES[code]?.({ ...facts, callerNamespace }, cluster, code);
}

function byDiscovery(rule: (facts: Facts, discovery: Discovery) => Confirmation | undefined): ConfirmationRule {
  return (facts, cluster) => {
    const discovery = cluster.discovery();
    return discovery && rule(facts, discovery);
  };
}
