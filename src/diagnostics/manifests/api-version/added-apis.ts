/** The built-in kinds that came after Kubernetes 1.7 and by 1.29, with the minor version that first served each. */
const ADDED: readonly (readonly [apiVersion: string, kinds: string, minor: number])[] = [
  ['admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration ValidatingWebhookConfiguration', 16],
  ['apiextensions.k8s.io/v1', 'CustomResourceDefinition', 16],
  ['apiregistration.k8s.io/v1', 'APIService', 10],
  ['apps/v1', 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet', 9],
  ['authentication.k8s.io/v1', 'SelfSubjectReview', 28],
  ['autoscaling/v2', 'HorizontalPodAutoscaler', 23],
  ['autoscaling/v2beta2', 'HorizontalPodAutoscaler', 12],
  ['batch/v1', 'CronJob', 21],
  ['certificates.k8s.io/v1', 'CertificateSigningRequest', 19],
  ['coordination.k8s.io/v1', 'Lease', 14],
  ['discovery.k8s.io/v1', 'EndpointSlice', 21],
  ['events.k8s.io/v1', 'Event', 19],
  ['flowcontrol.apiserver.k8s.io/v1beta1', 'FlowSchema PriorityLevelConfiguration', 20],
  ['flowcontrol.apiserver.k8s.io/v1beta2', 'FlowSchema PriorityLevelConfiguration', 23],
  ['flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema PriorityLevelConfiguration', 26],
  ['flowcontrol.apiserver.k8s.io/v1', 'FlowSchema PriorityLevelConfiguration', 29],
  ['networking.k8s.io/v1', 'Ingress IngressClass', 19],
  ['node.k8s.io/v1', 'RuntimeClass', 20],
  ['policy/v1', 'PodDisruptionBudget', 21],
  ['rbac.authorization.k8s.io/v1', 'Role ClusterRole RoleBinding ClusterRoleBinding', 8],
  ['scheduling.k8s.io/v1', 'PriorityClass', 14],
  ['storage.k8s.io/v1', 'VolumeAttachment', 13],
  ['storage.k8s.io/v1', 'CSINode', 17],
  ['storage.k8s.io/v1', 'CSIDriver', 18],
  ['storage.k8s.io/v1beta1', 'CSIStorageCapacity', 21],
  ['storage.k8s.io/v1', 'CSIStorageCapacity', 24],
];

const MINORS = new Map(
  ADDED.flatMap(([apiVersion, kinds, minor]) => kinds.split(' ').map((kind) => [`${apiVersion} ${kind}`, minor])),
);

/** 0 for any other kind. */
export function firstMinorOf(apiVersion: string, kind: string): number {
  return MINORS.get(`${apiVersion} ${kind}`) ?? 0;
}
