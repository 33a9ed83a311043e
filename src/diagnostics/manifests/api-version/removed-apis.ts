import { minorOf } from '../../../model/target/release';
import { migrateAutoscalerMetrics, migrateExtensionsAutoscaler, migrateScaleTarget } from './migrations/autoscaler';
import { migrateDefinition } from './migrations/definition';
import { migrateIngress } from './migrations/ingress';
import type { Migrate } from './migrations/migration';
import {
  migrateAccessReview,
  migrateAlphaCronJob,
  migrateAlphaRbac,
  migrateAlphaRuntimeClass,
  migrateDisruptionBudget,
  migrateEndpointSlice,
  migratePriorityLevel,
  migrateResourceClaim,
  migrateSigningRequest,
} from './migrations/small-changes';
import { migrateWebhooks } from './migrations/webhooks';
import {
  migrateAppsBeta1Deployment,
  migrateExtensionsDeployment,
  migrateExtensionsJob,
  migrateUpdatedOnDelete,
  migrateWorkload,
  withPodLabels,
} from './migrations/workloads';

/** A built-in version that Kubernetes has stopped serving. Whether a cluster serves it is for discovery to say. */
export interface RemovedApi {
  /** Empty for a version that is only switched off by default. */
  readonly removedIn: string;
  readonly successor?: string;
  /** Absent where the body stays as it is. */
  readonly migrate?: Migrate;
  /** For a kind with no successor, what to do. */
  readonly instead?: string;
}

type Row = readonly [apiVersion: string, kinds: string, removedIn: string, successor: string, migrate?: Migrate];

const RBAC = 'rbac.authorization.k8s.io';
const RBAC_KINDS = 'Role ClusterRole RoleBinding ClusterRoleBinding';
const ADMISSION = 'admissionregistration.k8s.io';
const FLOW = 'flowcontrol.apiserver.k8s.io';
const CLAIMS = 'ResourceClaim ResourceClaimTemplate';
const REVIEWS = 'SubjectAccessReview LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview';

/** A successor without a group is in the same group. */
const SUCCEEDED: readonly Row[] = [
  ['extensions/v1beta1', 'Deployment', '1.16', 'apps/v1', withPodLabels(migrateExtensionsDeployment)],
  ['extensions/v1beta1', 'DaemonSet', '1.16', 'apps/v1', withPodLabels(migrateUpdatedOnDelete)],
  ['extensions/v1beta1', 'ReplicaSet', '1.16', 'apps/v1', withPodLabels(migrateWorkload)],
  ['extensions/v1beta1', 'NetworkPolicy', '1.16', 'networking.k8s.io/v1'],
  ['extensions/v1beta1', 'Ingress', '1.22', 'networking.k8s.io/v1', migrateIngress],
  ['extensions/v1beta1', 'HorizontalPodAutoscaler', '1.6', 'autoscaling/v1', migrateExtensionsAutoscaler],
  ['extensions/v1beta1', 'Job', '1.6', 'batch/v1', migrateExtensionsJob],
  ['apps/v1beta1', 'Deployment', '1.16', 'v1', withPodLabels(migrateAppsBeta1Deployment)],
  ['apps/v1beta1', 'StatefulSet', '1.16', 'v1', withPodLabels(migrateUpdatedOnDelete)],
  ['apps/v1beta2', 'Deployment DaemonSet ReplicaSet StatefulSet', '1.16', 'v1', migrateWorkload],
  [
    `${ADMISSION}/v1beta1`,
    'MutatingWebhookConfiguration ValidatingWebhookConfiguration',
    '1.22',
    'v1',
    migrateWebhooks,
  ],
  ['apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition', '1.22', 'v1', migrateDefinition],
  ['apiregistration.k8s.io/v1beta1', 'APIService', '1.22', 'v1'],
  ['authentication.k8s.io/v1beta1', 'TokenReview', '1.22', 'v1'],
  ['authorization.k8s.io/v1beta1', REVIEWS, '1.22', 'v1', migrateAccessReview],
  ['autoscaling/v2alpha1', 'HorizontalPodAutoscaler', '1.8', 'v2', migrateAutoscalerMetrics],
  ['autoscaling/v2beta1', 'HorizontalPodAutoscaler', '1.25', 'v2', migrateAutoscalerMetrics],
  ['autoscaling/v2beta2', 'HorizontalPodAutoscaler', '1.26', 'v2', migrateScaleTarget],
  ['batch/v2alpha1', 'CronJob', '1.21', 'v1', migrateAlphaCronJob],
  ['batch/v1beta1', 'CronJob', '1.25', 'v1'],
  ['certificates.k8s.io/v1beta1', 'CertificateSigningRequest', '1.22', 'v1', migrateSigningRequest],
  ['coordination.k8s.io/v1beta1', 'Lease', '1.22', 'v1'],
  ['discovery.k8s.io/v1beta1', 'EndpointSlice', '1.25', 'v1', migrateEndpointSlice],
  ['events.k8s.io/v1beta1', 'Event', '1.25', 'v1'],
  [`${FLOW}/v1alpha1`, 'FlowSchema PriorityLevelConfiguration', '1.21', 'v1', migratePriorityLevel],
  [`${FLOW}/v1beta1`, 'FlowSchema PriorityLevelConfiguration', '1.26', 'v1', migratePriorityLevel],
  [`${FLOW}/v1beta2`, 'FlowSchema PriorityLevelConfiguration', '1.29', 'v1', migratePriorityLevel],
  [`${FLOW}/v1beta3`, 'FlowSchema PriorityLevelConfiguration', '1.32', 'v1', migratePriorityLevel],
  ['networking.k8s.io/v1beta1', 'Ingress', '1.22', 'v1', migrateIngress],
  ['networking.k8s.io/v1beta1', 'IngressClass', '1.22', 'v1'],
  ['node.k8s.io/v1alpha1', 'RuntimeClass', '1.24', 'v1', migrateAlphaRuntimeClass],
  ['node.k8s.io/v1beta1', 'RuntimeClass', '1.25', 'v1'],
  ['policy/v1beta1', 'PodDisruptionBudget', '1.25', 'v1', migrateDisruptionBudget],
  [`${RBAC}/v1alpha1`, RBAC_KINDS, '1.23', 'v1', migrateAlphaRbac],
  [`${RBAC}/v1beta1`, RBAC_KINDS, '1.22', 'v1'],
  ['resource.k8s.io/v1alpha3', CLAIMS, '1.34', 'v1', migrateResourceClaim],
  ['resource.k8s.io/v1beta1', CLAIMS, '', 'v1', migrateResourceClaim],
  ['scheduling.k8s.io/v1alpha1', 'PriorityClass', '1.23', 'v1'],
  ['scheduling.k8s.io/v1beta1', 'PriorityClass', '1.22', 'v1'],
  ['storage.k8s.io/v1beta1', 'CSIDriver CSINode StorageClass VolumeAttachment', '1.22', 'v1'],
  ['storage.k8s.io/v1beta1', 'CSIStorageCapacity', '1.27', 'v1'],
];

const POD_SECURITY =
  'Label the namespace for Pod Security admission (pod-security.kubernetes.io/enforce), or use an admission policy.';

const ENDED: Readonly<Record<string, RemovedApi>> = {
  'extensions/v1beta1 PodSecurityPolicy': { removedIn: '1.16', instead: POD_SECURITY },
  'policy/v1beta1 PodSecurityPolicy': { removedIn: '1.25', instead: POD_SECURITY },
  'extensions/v1beta1 ThirdPartyResource': { removedIn: '1.8', instead: 'Write a CustomResourceDefinition.' },
  'settings.k8s.io/v1alpha1 PodPreset': { removedIn: '1.20', instead: 'Put its settings into the pod templates.' },
  'auditregistration.k8s.io/v1alpha1 AuditSink': { removedIn: '1.19', instead: "Use the API server's audit webhook." },
  [`${ADMISSION}/v1alpha1 InitializerConfiguration`]: { removedIn: '1.14', instead: 'Use a mutating webhook.' },
};

const REMOVED = new Map<string, RemovedApi>([
  ...Object.entries(ENDED),
  ...SUCCEEDED.flatMap(([apiVersion, kinds, removedIn, next, migrate]) => {
    const successor = next.includes('/') ? next : apiVersion.replace(/[^/]+$/, next);
    return kinds.split(' ').map((kind) => [`${apiVersion} ${kind}`, { removedIn, successor, migrate }] as const);
  }),
]);

/** Whether the release of this minor version is known to have lost it. */
export function isRemovedBy(minor: number, apiVersion: string, kind: string): boolean {
  const removedIn = removedApi(apiVersion, kind)?.removedIn;
  return !!removedIn && minorOf(removedIn) <= minor;
}

export function removedApi(apiVersion: string, kind: string): RemovedApi | undefined {
  return REMOVED.get(`${apiVersion} ${kind}`);
}
