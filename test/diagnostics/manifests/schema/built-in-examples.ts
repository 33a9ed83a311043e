const pod = (container) => `
apiVersion: v1
kind: Pod
metadata: {name: a}
spec:
  containers:
    - name: a
      image: a
${container.replace(/^\n/, '').replace(/^ {4}/gm, '')}`;

const object = (type, body) => {
  const [apiVersion, kind] = type.split(' ');
  return `apiVersion: ${apiVersion}\nkind: ${kind}\n${body.replace(/^\n/, '').replace(/^ {4}/gm, '')}`;
};

const definition = (schema) =>
  object(
    'apiextensions.k8s.io/v1 CustomResourceDefinition',
    `
    metadata: {name: toys.shop.example}
    spec:
      group: shop.example
      scope: Cluster
      names: {kind: Toy, plural: toys}
      versions:
        - {name: v2, schema: {openAPIV3Schema: {type: object}}}
        - name: v1
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                parts:
                  type: array
${schema.replace(/^\n/, '').replace(/^ {4}/gm, ' '.repeat(18))}`,
  );

/** Screens of built-in kinds. The server refuses exactly those that have an error marked. */
export const BUILT_IN_EXAMPLES = {
  'nulls, and an empty enum': pod(`
          args: null
          imagePullPolicy: ""`),
  'a null among strings': pod(`
          args: [null]`),
  'a null among structs': pod(`
          env: [null]
          #     ^^^^ missing-field: env[0] needs the field "name"`),
  'equal list keys': pod(`
          env: [{name: A}, {name: A}]`),
  'quantities and int-or-string': pod(`
          resources: {limits: {cpu: 0.5, memory: 1Gi}, requests: {cpu: "1e-1"}}
          livenessProbe: {tcpSocket: {port: http}}`),
  'a bad quantity': pod(`
          resources: {limits: {memory: 1GB}}
          #                            ^^^ invalid-value: memory must be a quantity`),
  'a fraction for int-or-string': pod(`
          livenessProbe: {tcpSocket: {port: 80.5}}
          #                                 ^^^^ wrong-type`),
  'int32 overflow': pod(`
          livenessProbe: {tcpSocket: {port: 80}, periodSeconds: 2147483648}
          #                                                     ^^^^^^^^^^ invalid-value`),
  'a number for a string': pod(`
          env: [{name: PORT, value: 8080}]
          #                         ^^^^ wrong-type: value must be a string, not an integer. Quote the value.`),
  'a map for a list': pod(`
          ports:
          #^^^^ wrong-type: Start each item with "- ".
            containerPort: 80`),
  'a field in the wrong case': pod(`
          workingdir: /
          #^^^^^^^^^ unknown-field: Did you mean "workingDir"?`),
  'a field too deep': pod(`
          volumes: [{name: a}]
          #^^^^^^ unknown-field: containers[0] has no field "volumes". Did you mean to put it under spec?`),
  'a field too shallow': pod(`
          limits: {cpu: 1}
          #^^^^^ unknown-field: under spec.containers[0].resources?`),
  'an enum': pod(`
          imagePullPolicy: always
          #                ^^^^^^ invalid-value: imagePullPolicy must be Always, IfNotPresent or Never.`),
  'a required field': pod(`
          ports:
            - name: http
          #   ^^^^ missing-field: ports[0] needs the field "containerPort".`),
  'a required field that the server does without': pod(`
          livenessProbe: {httpGet: {port: 80, httpHeaders: [{name: A}]}}`),
  'a field behind a feature gate': pod(`
          lifecycle: {stopSignal: STOP}
          #                       ^^^^ invalid-value warning: or one of`),
  base64: object(
    'v1 Secret',
    `
    metadata: {name: a}
    data:
      wrapped: |
        aGVs
        bG8=
      empty: ""
      plain: hunter2
      #      ^^^^^^^ invalid-value: plain must be base64 text.`,
  ),
  'a time': object(
    'v1 ConfigMap',
    `
    metadata: {name: a, creationTimestamp: 2025-01-31}
    #                                      ^^^^^^^^^^ invalid-value: must be a time`,
  ),
  'an export': object(
    'v1 Service',
    `
    metadata:
      name: a
      creationTimestamp: "2025-01-31T12:00:00Z"
      managedFields:
        - {manager: kubectl, operation: Update, fieldsType: FieldsV1, fieldsV1: {"f:spec": {".": {}}}}
    spec: {ports: [{port: 80}]}
    status: {conditions: [{type: Ready}], loadBalancer: {ingress: [{ports: [{protocol: tcp}]}]}}`,
  ),
  'a status is still decoded': object(
    'v1 Namespace',
    `
    metadata: {name: a}
    status: {phaze: Active}
    #        ^^^^^ unknown-field`,
  ),
  'a volume that a claim template replaces': object(
    'apps/v1 StatefulSet',
    `
    metadata: {name: a}
    spec:
      selector: {matchLabels: {a: a}}
      volumeClaimTemplates:
        - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
      template:
        metadata: {labels: {a: a}}
        spec:
          containers: [{name: a, image: a}]
          volumes:
            - name: data
              persistentVolumeClaim: {}
              #^^^^^^^^^^^^^^^^^^^^ missing-field warning`,
  ),
  'raw JSON': object(
    'apps/v1 ControllerRevision',
    `
    metadata: {name: a}
    data: {any: [thing]}`,
  ),
  "a wrong type in a CRD's items": definition(`
    items: {type: string, maxLength: "5"}
    #                                ^^^ wrong-type`),
  "a string for a CRD's additionalProperties": definition(`
    items: {type: object, additionalProperties: "true"}
    #                                           ^^^^^^ wrong-type: must be a map or a boolean`),
  "an unknown field in a CRD's items": definition(`
    items: {type: string, maxLenght: 5}
    #                     ^^^^^^^^^ unknown-field warning: so the server drops it. Did you mean "maxLength"?`),
};
