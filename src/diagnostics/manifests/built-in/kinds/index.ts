import type { KindRules } from '../engine/rules';
import { JOB_KINDS } from '../workloads/jobs';
import { POD_KINDS } from '../workloads/pods';
import { STORAGE_KINDS } from '../workloads/storage';
import { WORKLOAD_KINDS } from '../workloads/workloads';
import { ADMISSION_KINDS } from './admission';
import { AUTOSCALING_KINDS } from './autoscaling';
import { CONFIGURATION_KINDS } from './configuration';
import { DEFINITION_KINDS } from './definitions';
import { FLOW_CONTROL_KINDS } from './flow-control';
import { INGRESS_KINDS } from './ingresses';
import { NETWORK_POLICY_KINDS } from './network-policies';
import { QUOTA_KINDS } from './quotas';
import { RBAC_KINDS } from './rbac';
import { SERVICE_KINDS } from './services';
import { SMALL_KINDS } from './small-kinds';

export const KINDS: KindRules = {
  ...ADMISSION_KINDS,
  ...AUTOSCALING_KINDS,
  ...SMALL_KINDS,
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
