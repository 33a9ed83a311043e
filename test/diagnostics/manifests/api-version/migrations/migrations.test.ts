import { describe, expect, test } from 'vitest';
import { checkApiVersion } from '../../../../../src/diagnostics/manifests/api-version/check';
import { expectFix, findingsOf } from '../../../../support/screen';
import { facts } from './outdated';

const expectMigration = (screens) => expectFix(checkApiVersion, facts, screens);
const fixesOf = (text) => findingsOf(checkApiVersion, facts, text)[0].fixes;

describe('workloads', () => {
  test('a Deployment gets its selector and its old rollout, and is told the rest', () => {
    const fix = expectMigration({
      before: `
        apiVersion: extensions/v1beta1
        kind: Deployment
        metadata:
          name: web
        spec:
          replicas: 2 # one for each zone
          # The pods.
          template:
            metadata:
              labels:
                app: web # shown in dashboards`,
      after: `
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: web
          labels:
            app: web
        spec:
          replicas: 2 # one for each zone
          selector:
            matchLabels:
              app: web
          strategy:
            rollingUpdate:
              maxSurge: 1
              maxUnavailable: 1
          # The pods.
          template:
            metadata:
              labels:
                app: web # shown in dashboards`,
    });
    expect(fix).toMatchObject({
      title: 'Switch apiVersion to apps/v1 (revisionHistoryLimit becomes 10; progressDeadlineSeconds becomes 600)',
      safe: true,
    });
  });

  test('a DaemonSet still waits for its pods to be deleted', () => {
    expectMigration({
      before: `
        apiVersion: extensions/v1beta1
        kind: DaemonSet
        spec: {selector: {matchLabels: {app: agent}}}`,
      after: `
        apiVersion: apps/v1
        kind: DaemonSet
        spec: {selector: {matchLabels: {app: agent}}, updateStrategy: {type: OnDelete}}`,
    });
  });

  test('a patch gets no defaults', () => {
    const patch = (apiVersion) => `apiVersion: ${apiVersion}\nkind: Deployment\nspec:\n  replicas: 3`;
    expectMigration({ before: patch('extensions/v1beta1'), after: patch('apps/v1'), partial: true });
  });

  test("a template's selector takes the labels that are always there, and waits for a person", () => {
    const fix = expectMigration({
      before: `
        apiVersion: apps/v1beta2
        kind: Deployment
        spec:
          template:
            metadata:
              labels:
                app: {{ include "name" . }}
                {{- if .Values.canary }}
                track: canary
                {{- end }}`,
      after: `
        apiVersion: apps/v1
        kind: Deployment
        spec:
          template:
            metadata:
              labels:
                app: {{ include "name" . }}
                {{- if .Values.canary }}
                track: canary
                {{- end }}
          selector:
            matchLabels:
              app: {{ include "name" . }}`,
    });
    expect(fix.safe).toBe(false);
  });
});

describe('Ingress', () => {
  test('comments move with their values', () => {
    expectMigration({
      before: `
        apiVersion: networking.k8s.io/v1beta1
        kind: Ingress
        spec:
          backend: {serviceName: fallback, servicePort: http}
          rules:
          - http:
              paths:
              - path: /
                backend:
                  serviceName: 'web' # the shop
                  servicePort: 80 # not TLS`,
      after: `
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        spec:
          defaultBackend: {service: {name: fallback, port: {name: http}}}
          rules:
          - http:
              paths:
              - path: /
                pathType: ImplementationSpecific
                backend:
                  service:
                    name: 'web' # the shop
                    port:
                      number: 80 # not TLS`,
    });
  });

  test('a shared backend is migrated once, at its anchor', () => {
    expectMigration({
      before: `
        apiVersion: extensions/v1beta1
        kind: Ingress
        spec:
          backend: &web
            serviceName: web
            servicePort: 80
          rules: [{http: {paths: [{backend: *web}]}}]`,
      after: `
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        spec:
          defaultBackend: &web
            service:
              name: web
              port:
                number: 80
          rules: [{http: {paths: [{backend: *web, pathType: ImplementationSpecific}]}}]`,
    });
  });

  test('a port that an expression gives is a guess', () => {
    const [fix] = fixesOf('apiVersion: extensions/v1beta1\nkind: Ingress\nspec:\n  backend:\n    servicePort: ${PORT}');
    expect(fix).toMatchObject({ title: expect.stringContaining('taken for a number'), safe: false });
  });

  test('a body that cannot be rewritten still gets the bare switch, for a person to finish', () => {
    const fix = expectMigration({
      before: `
        apiVersion: extensions/v1beta1
        kind: Ingress
        spec:
          backend: {<<: {serviceName: web}, servicePort: 80}`,
      after: `
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        spec:
          backend: {<<: {serviceName: web}, servicePort: 80}`,
    });
    expect(fix).toMatchObject({ title: expect.stringContaining('left for you'), safe: false });
  });
});

test('a CRD moves its schema into its version, and keeps unknown fields', () => {
  expectMigration({
    before: `
      apiVersion: apiextensions.k8s.io/v1beta1
      kind: CustomResourceDefinition
      metadata:
        name: jobs.batch.example.k8s.io
      spec:
        group: batch.example.k8s.io
        version: v1 # the only one
        validation:
          openAPIV3Schema:
            properties:
              # What to run.
              spec:
                description: |
                  Two
                    lines.
                type: object
        additionalPrinterColumns:
        - JSONPath: .status.phase`,
    after: `
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata:
        name: jobs.batch.example.k8s.io
        annotations:
          api-approved.kubernetes.io: unapproved
      spec:
        group: batch.example.k8s.io
        scope: Namespaced
        versions:
        - name: v1 # the only one
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              properties:
                # What to run.
                spec:
                  description: |
                    Two
                      lines.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
              type: object
              x-kubernetes-preserve-unknown-fields: true
          additionalPrinterColumns:
          - jsonPath: .status.phase`,
  });
});

test('an autoscaler keeps its targets, and finds its workload again', () => {
  expectMigration({
    before: `
      apiVersion: autoscaling/v2beta1
      kind: HorizontalPodAutoscaler
      spec:
        scaleTargetRef: {apiVersion: apps/v1beta1, kind: Deployment}
        metrics:
          - object:
              target: {kind: Service, name: web}
              metricName: hits
              targetValue: 2k # per minute`,
    after: `
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment}
        metrics:
          - object:
              describedObject: {kind: Service, name: web}
              metric:
                name: hits
              target:
                type: Value
                value: 2k # per minute`,
  });
});

test('a disruption budget that selected no pod still selects none', () => {
  expectMigration({
    before: 'apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nspec:\n  selector: {}\n  minAvailable: 1',
    after: 'apiVersion: policy/v1\nkind: PodDisruptionBudget\nspec:\n  minAvailable: 1',
  });
});

test.each([
  [
    'ValidatingWebhookConfiguration',
    'admissionregistration',
    'webhooks: [{name: a}]',
    'sideEffects becomes None',
    true,
  ],
  ['ValidatingWebhookConfiguration', 'admissionregistration', 'webhooks: [{sideEffects: Some}]', 'must skip', false],
  [
    'CertificateSigningRequest',
    'certificates',
    'spec: {usages: [server auth]}',
    'kubernetes.io/kubelet-serving',
    false,
  ],
  ['EndpointSlice', 'discovery', 'endpoints: [{topology: {rack: a}}]', 'drops the topology', true],
])('the title says what changes for a %s', (kind, group, body, note, safe) => {
  const [fix] = fixesOf(`apiVersion: ${group}.k8s.io/v1beta1\nkind: ${kind}\n${body}`);
  expect(fix).toMatchObject({ title: expect.stringContaining(note), safe });
});
