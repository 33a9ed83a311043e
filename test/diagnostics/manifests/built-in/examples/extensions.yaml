apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: { name: shop }
webhooks:
  - name: pods.shop.example
    clientConfig: { service: { name: hooks, namespace: shop, path: /mutate/v1.pods/, port: 443 } }
    admissionReviewVersions: [v1, v2]
    sideEffects: None
    failurePolicy: Ignore
    matchPolicy: Exact
    reinvocationPolicy: IfNeeded
    timeoutSeconds: 5
    rules: [{ operations: ['*'], apiGroups: ['*'], apiVersions: ['*'], resources: ['*/*'], scope: Namespaced }]
    matchConditions: [{ name: named, expression: "object.metadata.name != 'a=(' // why?" }]
refusedWith:
  - webhooks.0.clientConfig.url: https://127.0.0.1/mutate
  - webhooks.0.admissionReviewVersions: [v2]
  - webhooks.0.namespaceSelector: { matchLabels: { a/b/c: d } }
  - webhooks.0.matchConditions.0.expression: object.metadata.name = 'a'
  - webhooks.0.matchConditions.0.expression: has(object.spec
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: shop }
webhooks:
  - name: pods.shop.example
    clientConfig: { url: 'https://127.0.0.1:8443/@validate' }
    admissionReviewVersions: [v1beta1]
    sideEffects: NoneOnDryRun
    rules: [{ operations: [CREATE], apiGroups: [''], apiVersions: [v1], resources: [pods, pods/exec] }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: replicas }
spec:
  failurePolicy: Fail
  paramKind: { apiVersion: v1, kind: ConfigMap }
  matchConstraints:
    resourceRules:
      - { operations: [CREATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments], resourceNames: [shop] }
  variables: [{ name: replicas, expression: 'object.spec.?replicas.orValue(1)' }]
  validations: [{ expression: object.spec.replicas <= 5, messageExpression: 'r"too many\"', reason: Invalid }]
  auditAnnotations: [{ key: checked, valueExpression: "'''it's checked'''" }]
refusedWith:
  - { spec.validations: null, spec.auditAnnotations: null }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: replicas }
spec:
  policyName: replicas
  paramRef: { name: limits, parameterNotFoundAction: Deny }
  validationActions: [Deny, Audit]
refusedWith:
  - spec.paramRef.selector: {}
  - spec.validationActions.1: Warn
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: { name: v2.shop.example }
spec:
  group: shop.example
  version: v2
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: { name: api, namespace: shop }
refusedWith:
  - spec.caBundle: AA==
  - { spec.caBundle: AA==, spec.service: null, spec.insecureSkipTLSVerify: null }
  - { metadata.name: v2.Shop, spec.group: Shop }
  - { metadata.name: 2.shop.example, spec.version: '2' }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: orders.shop.k8s.io
  annotations: { api-approved.kubernetes.io: unapproved }
spec:
  group: shop.k8s.io
  scope: Namespaced
  preserveUnknownFields: false
  names: { plural: orders, singular: order, kind: Order, listKind: Orders, shortNames: [ord], categories: [all] }
  conversion:
    strategy: Webhook
    webhook: { conversionReviewVersions: [v1], clientConfig: { service: { name: hooks, namespace: shop } } }
  versions:
    - name: v1beta1
      served: true
      storage: false
      deprecated: true
      deprecationWarning: Use v1.
      schema: { openAPIV3Schema: { x-kubernetes-preserve-unknown-fields: true } }
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns: [{ name: Count, type: integer, format: int32, jsonPath: .spec.count }]
      subresources:
        scale: { specReplicasPath: .spec.count, statusReplicasPath: .status.count, labelSelectorPath: .status.selector }
      schema: { openAPIV3Schema: { type: object } }
refusedWith:
  - { metadata.name: orders.shop, spec.group: shop }
  - { metadata.name: orders.Shop.example, spec.group: Shop.example }
  - { metadata.name: 1orders.shop.k8s.io, spec.names.plural: 1orders }
  - spec.names.listKind: Order
  - spec.versions.1.schema.openAPIV3Schema.type: string
  - spec.conversion.strategy: None
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: carts.shop.example }
spec:
  group: shop.example
  scope: Cluster
  names: { plural: carts, kind: Cart }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          nullable: false
          x-kubernetes-validations:
            - { rule: 'has(self.kind) || has(self.code)', message: Never fails., messageExpression: "'never'", reason: FieldValueInvalid }
          properties:
            apiVersion: { type: string }
            kind: { type: string }
            metadata: { type: object, properties: { name: { type: string } } }
            code: { type: string, pattern: '^\p{L}+$' }
            size: { type: string, enum: [small, large], default: small }
            count: { type: number, minimum: 1, maximum: 9, default: 1 }
            port: { x-kubernetes-int-or-string: true, anyOf: [{ type: integer }, { type: string }] }
            extras: { type: object, properties: { a: { type: string } }, additionalProperties: true }
            notes: { type: object, x-kubernetes-map-type: atomic, additionalProperties: { type: string } }
            tags: { type: array, uniqueItems: false, x-kubernetes-list-type: set, items: { type: string }, default: [a, a] }
            pod: { type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true }
            payer: { type: object, properties: { card: { type: string } }, oneOf: [{ required: [card] }] }
            lines:
              type: array
              x-kubernetes-list-type: map
              x-kubernetes-list-map-keys: [item]
              items: { type: object, required: [item], properties: { item: { type: string } } }
refusedWith:
  - spec.versions.0.schema.openAPIV3Schema.properties.code.pattern: (?=a)
  - spec.versions.0.schema.openAPIV3Schema.properties.code.$ref: '#/definitions/code'
  - spec.versions.0.schema.openAPIV3Schema.properties.code.id: code
  - spec.versions.0.schema.openAPIV3Schema.properties.notes.definitions: { code: { type: string } }
  - spec.versions.0.schema.openAPIV3Schema.properties.notes.patternProperties: { a: { type: string } }
  - spec.versions.0.schema.openAPIV3Schema.properties.count.default: one
  - spec.versions.0.schema.openAPIV3Schema.properties.tags.items: [{ type: string }]
  - spec.versions.0.schema.openAPIV3Schema.properties.code.x-kubernetes-list-type: set
  - spec.versions.0.schema.openAPIV3Schema.properties.code.x-kubernetes-map-type: atomic
  - spec.versions.0.schema.openAPIV3Schema.properties.lines.x-kubernetes-list-type: atomic
  - spec.versions.0.schema.openAPIV3Schema.properties.lines.items.type: string
  - spec.versions.0.schema.openAPIV3Schema.properties.pod.type: string
  - spec.versions.0.schema.openAPIV3Schema.properties.payer.additionalProperties: false
  - spec.versions.0.schema.openAPIV3Schema.properties.payer.oneOf.0.type: object
  - spec.versions.0.schema.openAPIV3Schema.properties.payer.oneOf.0.description: By card.
  - spec.versions.0.schema.openAPIV3Schema.properties.payer.oneOf.0.default: {}
  - spec.versions.0.schema.openAPIV3Schema.properties.apiVersion.type: integer
  - spec.versions.0.schema.openAPIV3Schema.properties.kind.type: integer
  - spec.versions.0.schema.openAPIV3Schema.properties.metadata: { type: string }
  - spec.versions.0.schema.openAPIV3Schema.properties.metadata.properties.labels: { type: object }
  - spec.versions.0.schema.openAPIV3Schema.x-kubernetes-validations.0.message: "Two\nlines."
  - spec.versions.0.schema.openAPIV3Schema.properties.count.default: 10
  - spec.versions.0.schema.openAPIV3Schema.properties.size.default: medium
  - spec.versions.0.schema.openAPIV3Schema.properties.code.default: '1'
  - spec.versions.0.schema.openAPIV3Schema.properties.lines.default: [{}]
  - spec.versions.0.schema.openAPIV3Schema.properties.payer.default: { card: a, cash: b }
  - spec.versions.0.schema.openAPIV3Schema.x-kubernetes-validations.0.rule: has(self.colour)
  - spec.versions.0.schema.openAPIV3Schema.x-kubernetes-preserve-unknown-fields: false
  - spec.versions.0.schema.openAPIV3Schema.properties.notes.additionalProperties: {}
---
# kube-apiserver 1.34 drops the connection when selectableFields meet some faults of the schema.
slips: false
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: shelves.shop.example }
spec:
  group: shop.example
  scope: Cluster
  names: { plural: shelves, kind: Shelf }
  versions:
    - name: v1
      served: true
      storage: true
      selectableFields: [{ jsonPath: .size }]
      schema: { openAPIV3Schema: { type: object, properties: { size: { type: string } } } }
refusedWith:
  - spec.versions.0.selectableFields: [{}]
  - spec.versions.0.selectableFields: [{ jsonPath: size }]
  - spec.versions.0.selectableFields: [{ jsonPath: .colour }]
  - spec.versions.0.selectableFields: [{ jsonPath: .size }, { jsonPath: .size }]
