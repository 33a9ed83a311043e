import type { KindRules } from './engine/rules';
import { ADMISSION_KINDS } from './tables/admission';
import { AUTOSCALING_KINDS } from './tables/autoscaling';
import { CLUSTER_KINDS } from './tables/cluster';
import { CONFIGURATION_KINDS } from './tables/configuration';
import { DEFINITION_KINDS } from './tables/definitions';
import { FLOW_CONTROL_KINDS } from './tables/flow-control';
import { INGRESS_KINDS } from './tables/ingresses';
import { JOB_KINDS } from './tables/jobs';
import { NETWORK_POLICY_KINDS } from './tables/network-policies';
import { POD_KINDS } from './tables/pods';
import { QUOTA_KINDS } from './tables/quotas';
import { RBAC_KINDS } from './tables/rbac';
import { SERVICE_KINDS } from './tables/services';
import { STORAGE_KINDS } from './tables/storage';
import { WORKLOAD_KINDS } from './tables/workloads';

export const KINDS: KindRules = {
  ...ADMISSION_KINDS,
  ...AUTOSCALING_KINDS,
  ...CLUSTER_KINDS,
  ...CONFIGURATION_KINDS,
  ...DEFINITION_KINDS,
  ...FLOW_CONTROL_KINDS,
  ...INGRESS_KINDS,
  ...JOB_KINDS,
  ...NETWORK_POLICY_KINDS,
  ...POD_KINDS,
  ...QUOTA_KINDS,
  ...RBAC_KINDS,
  ...SERVICE_KINDS,
  ...STORAGE_KINDS,
  ...WORKLOAD_KINDS,
};
