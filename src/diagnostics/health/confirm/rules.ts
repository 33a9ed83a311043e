import type { Code } from '../../../model/codes';
import type { Discovery } from '../../../model/target/discovery';
import type { Facts, Finding } from '../../../model/finding';
import type { Confirmation } from '../confirmation';
import { confirmApiService } from './api-service';
import type { ClusterView } from './cluster-view';
import { confirmKind, confirmResourceType } from './discovery';
import { confirmNamespace } from './namespace';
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
};

/** Whether what a log entry says still holds. Undefined if no rule applies, or an answer has not arrived. */
export function confirmationOf({ code, facts = {} }: Finding, cluster: ClusterView): Confirmation | undefined {
  return RULES[code]?.(facts, cluster, code);
}

function byDiscovery(rule: (facts: Facts, discovery: Discovery) => Confirmation | undefined): ConfirmationRule {
  return (facts, cluster) => {
    const discovery = cluster.discovery();
    return discovery && rule(facts, discovery);
  };
}
