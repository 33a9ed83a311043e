import { describe, expect, test } from 'vitest';
import { loadBundledCatalog } from '../../../../src/cluster/targets/saved/releases';
import { checkBuiltInValues } from '../../../../src/diagnostics/manifests/built-in/check';
import { checkBody } from '../../../../src/diagnostics/manifests/check-object';
import { customResourceSchema, kindSchemas } from '../../../../src/model/target/openapi';
import { expectFix, expectProblems, findingsOf, objectOf, targetOf } from '../../../support/screen';
import { definitionOf } from '../schema/widget';

const { discovery, openApi } = await loadBundledCatalog();
const facts = targetOf({ discovery });
facts.schemaOf = kindSchemas(openApi);
const expectScreen = (screen, options) => expectProblems(checkBuiltInValues, facts, screen, options);

describe('a problem', () => {
  test('names the field, the demand and the circumstance, at the value or the nearest key', () => {
    const problems = expectScreen(`
      apiVersion: v1
      kind: Service
      metadata:
        name: Shop
      #       ^^^^ invalid-value: metadata.name must be at most 63 lower-case letters
      spec:
        ports:
          - port: 80
      #     ^^^^ missing-field: ports[0].name is required when there are several ports.
            targetPort: "8080"
      #                 ^^^^^^ invalid-value: ports[0].targetPort must be written without quotes
          - name: admin
            port: 81
            nodePort: 30081
      #               ^^^^^ invalid-value: ports[1].nodePort must be left out when type is ClusterIP or left out.`);
    expect(problems.find(({ code }) => code === 'missing-field').facts).toEqual({ field: 'name' });
  });

  test('offers no successor of a label that another term has already', () => {
    const term = (role) => ({ matchExpressions: [{ key: `node-role.kubernetes.io/${role}`, operator: 'Exists' }] });
    const fixesWith = (...nodeSelectorTerms) => {
      const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
      const spec = { containers: [{ name: 'a', image: 'a' }], affinity };
      const pod = objectOf(JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a' }, spec }));
      return checkBuiltInValues(pod, facts).map(({ fixes }) => fixes.length);
    };
    expect(fixesWith(term('master'), term('worker'))).toEqual([1]);
    expect(fixesWith(term('master'), term('control-plane'))).toEqual([0]);
  });

  test('offers the likely spelling, but never as a safe fix', () => {
    const fix = expectFix(checkBuiltInValues, facts, {
      before: `
        apiVersion: v1
        kind: Service
        metadata: { name: shop }
        spec: { type: 'nodeport', ports: [{ port: 80 }] } # public
        #             ^^^^^^^^^^ invalid-value: must be ClusterIP, NodePort, LoadBalancer or ExternalName`,
      after: `
        apiVersion: v1
        kind: Service
        metadata: { name: shop }
        spec: { type: 'NodePort', ports: [{ port: 80 }] } # public`,
    });
    expect(fix).toMatchObject({ title: 'Change to NodePort', safe: false });
  });

  test("offers the volume that a mount's name is a slip for", () => {
    const pod = (name) => `
      apiVersion: v1
      kind: Pod
      metadata: { name: web }
      spec:
        volumes: [{ name: settings }]
        containers: [{ name: web, image: web, volumeMounts: [{ name: ${name}, mountPath: /etc/web }] }]`;
    expectFix(checkBuiltInValues, facts, { before: pod('setings'), after: pod('settings') });
  });

  test('sits on the misspelt key of a map that takes any key', () => {
    const secret = (key) => `
      apiVersion: v1
      kind: Secret
      metadata: { name: shop }
      type: kubernetes.io/tls
      data:
        tls.key: ''
        ${key}: ''`;
    expectFix(checkBuiltInValues, facts, {
      before: `${secret('tls.cert')}
      # ^^^^^^^^ missing-field: data needs the key tls.crt when type is kubernetes.io/tls.`,
      after: secret('tls.crt'),
    });
  });

  test('sits on a misspelt key that the server drops', () => {
    const schema = { type: 'object', properties: { tags: { type: 'array', items: { tpye: 'string' } } } };
    const text = JSON.stringify(definitionOf('Widget', schema));
    expect(findingsOf(checkBuiltInValues, facts, text)).toMatchObject([
      {
        code: 'missing-field',
        range: { start: { character: text.indexOf('"tpye"') } },
        fixes: [{ title: 'Rename to type' }],
      },
    ]);
  });

  test('is left to the schema for a wrong type or a misspelt key', () => {
    expectScreen(`
      apiVersion: v1
      kind: Pod
      metadata: { name: 42, labels: [a b] }
      spec:
        volumes: text
        containers:
          - name: web
            imge: web
            ports: { containerPort: -1 }
            volumeMounts: [{ name: data, mountPath: /data }]`);
  });

  test("never shows a Secret's value", () => {
    const [{ message }] = expectScreen(`
      apiVersion: v1
      kind: Secret
      metadata: { name: registry }
      type: kubernetes.io/dockerconfigjson
      stringData:
        .dockerconfigjson: hunter2
      #                    ^^^^^^^ invalid-value: must be a JSON object`);
    expect(message).not.toContain('hunter2');
  });

  test('is none on a server that has dropped its rule', () => {
    const service = objectOf('{apiVersion: v1, kind: Service, metadata: {name: 2fa}, spec: {ports: [{port: 80}]}}');
    const newer = targetOf({ kinds: ['v1 Service', 'admissionregistration.k8s.io/v1 MutatingAdmissionPolicy'] });
    expect(checkBuiltInValues(service, facts)).toMatchObject([{ message: 'metadata.name must start with a letter.' }]);
    expect(checkBuiltInValues(service, newer)).toEqual([]);
  });

  test('is a warning on a server that may be older than its rule', () => {
    const statefulSet = (mark) => `
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: { name: db }
      spec:
        selector: { matchLabels: { app: db } }
        template:
          metadata: { labels: { app: db } }
          spec: { containers: [{ name: DB, image: db }] }
      #                                ^^ invalid-value ${mark}`;
    expectScreen(statefulSet('error'));
    const older = targetOf({ kinds: ['apps/v1 StatefulSet', 'flowcontrol.apiserver.k8s.io/v1 FlowSchema'] });
    expectProblems(checkBuiltInValues, older, statefulSet('warning: Kubernetes 1.34 and later enforce this.'));
  });
});

describe('what the server only warns of', () => {
  const pod = (spec) => `
      apiVersion: v1
      kind: Pod
      metadata: { name: web }
      spec:${spec}`;

  test('is a warning that says why it matters', () => {
    expectScreen(
      pod(`
        containers:
          - name: web
            image: web
            ports: [{ containerPort: 80 }]
            env:
              - { name: LEVEL, value: info }
              - { name: LEVEL, value: debug }
      #                 ^^^^^ invalid-value warning: env[1].name should not repeat LEVEL from env[0]. The later
          - name: admin
            image: admin
            ports:
              - containerPort: 80
      #         ^^^^^^^^^^^^^ invalid-value warning: the same containerPort and protocol as containers[0].ports[0].`),
    );
  });

  test.each([
    ['nodeSelector: { KEY: linux }', 'beta.kubernetes.io/os', 'kubernetes.io/os'],
    ['overhead: { memory: KEY }', '512m', '512Mi'],
  ])('offers what was meant in %s', (field, written, meant) => {
    const withKey = (key) =>
      pod(`\n        containers: [{ name: web, image: web }]\n        ${field.replace('KEY', key)}`);
    expect(expectFix(checkBuiltInValues, facts, { before: withKey(written), after: withKey(meant) }).safe).toBe(false);
  });

  test('is quiet on variables in two branches of a template', () => {
    const spec = `
        containers:
          - name: web
            image: web
            env:
              {{- if .Values.debug }}
              - { name: LEVEL, value: debug }
              {{- else }}
              - { name: LEVEL, value: info }
              {{- end }}`;
    expectScreen(pod(spec), { template: true });
  });
});

describe('a template', () => {
  test('has its literal values checked in every branch, and branches are no duplicates', () => {
    expectScreen(
      `
      apiVersion: v1
      kind: Service
      metadata:
        name: {{ .Release.Name }}
      spec:
        {{- if .Values.public }}
        type: loadbalancer
      #       ^^^^^^^^^^^^ invalid-value
        {{- else }}
        type: ClusterIP
        {{- end }}
        ports:
          {{- if .Values.public }}
          - { port: 80, nodePort: 30080 }
          {{- else }}
          - { port: 80, protocol: tcp }
      #                           ^^^ invalid-value
          {{- end }}`,
      { template: true },
    );
  });

  test('may get from an expression what it lacks', () => {
    expectScreen(
      `
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        {{- include "metadata" . | nindent 2 }}
      spec:
        selector:
          matchLabels: { app: shop }
        template:
          metadata:
            labels:
              tier: web
              {{- include "labels" . | nindent 8 }}
          spec:
            containers:
              - name: web
                volumeMounts: [{ name: data, mountPath: /data }]
                {{- toYaml .Values.container | nindent 10 }}
            volumes:
              - name: {{ .Values.volume }}`,
      { template: true },
    );
  });

  test('still lacks what no expression can bring', () => {
    expectScreen(
      `
      apiVersion: v1
      kind: Pod
      metadata:
        name: {{ .Release.Name }}
      spec:
        containers:
          - name: web
      #     ^^^^ missing-field: containers[0].image is required.`,
      { template: true },
    );
  });
});

test('a patch has only what it writes checked', () => {
  expectScreen(
    `
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: NOT_IMPORTANT
      labels: { $patch: replace, Removed!: null }
    spec:
      replicas: -1
    #           ^^ invalid-value
      strategy: { type: Recreate, rollingUpdate: null }
      selector: { matchLabels: { app: shop } }
      template:
        spec:
          containers:
            - { name: Old_Name, $patch: delete }
            - name: web
              livenessProbe: { httpGet: { $patch: delete }, exec: { command: [check] } }
              volumeMounts: [{ name: data, mountPath: /data }]`,
    { partial: true },
  );
});

describe('a kind without a table', () => {
  const order = "{ apiVersion: shop.example/v1, kind: Order, metadata: { name: 'a:b', labels: { 'a b': c } } }";
  const definitions = [{ group: 'shop.example', kind: 'Order', schemaOf: () => undefined }];
  const kinds = ['shop.example/v1 Order'];

  test.each([
    ['a custom resource', { kinds, definitions }, ['metadata.name', 'labels.a b']],
    ["a workspace CRD's resource", { workspaceDefinitions: definitions }, ['metadata.name', 'labels.a b']],
    ['an aggregated kind, whose names may be anything', { kinds }, ['labels.a b']],
    ['a kind that is not stored', { kinds: [{ apiVersion: 'shop.example/v1', kind: 'Order', verbs: ['create'] }] }, []],
    ['an unknown kind', {}, []],
  ])('has its metadata checked as far as is known: %s', (_, known, fields) => {
    const problems = checkBuiltInValues(objectOf(order), targetOf(known));
    expect(problems.map(({ message }) => message.split(' must')[0])).toEqual(fields);
  });
});

describe('a kind without a spec', () => {
  const group = objectOf(
    "{ apiVersion: user.shop.example/v1, kind: Group, metadata: { name: 'Shop:Admins' }, size: 0 }",
  );

  test.each([
    ['a CRD', 'example.shop.user.v1.Group', ['error invalid-value', 'error missing-field']],
    ['an aggregated server', 'com.github.shop.api.user.v1.Group', ['warning missing-field']],
  ])('is held to the letter of its schema only if it comes from a CRD: %s', (_, name, expected) => {
    const published = {
      type: 'object',
      required: ['users'],
      properties: {
        apiVersion: {},
        kind: {},
        metadata: { properties: { name: {} } },
        users: {},
        size: { type: 'integer', minimum: 1 },
      },
      'x-kubernetes-group-version-kind': [{ group: 'user.shop.example', version: 'v1', kind: 'Group' }],
    };
    const target = {
      ...targetOf({ kinds: ['user.shop.example/v1 Group'] }),
      schemaOf: kindSchemas({ components: { schemas: { [name]: published } } }),
      schemaBasisOf: () => undefined,
    };
    expect(
      checkBody(group, target)
        .map(({ severity, code }) => `${severity} ${code}`)
        .sort(),
    ).toEqual(expected);
  });
});

describe('a custom resource that keeps unknown fields', () => {
  const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const parts = { type: 'array', items: { ...open, 'x-kubernetes-embedded-resource': true } };
  const schema = customResourceSchema({ ...open, properties: { spec: { ...open, properties: { parts } } } });
  const known = targetOf({ kinds: ['shop.example/v1 Kit'], schemas: { 'shop.example/v1 Kit': schema } });

  test('still needs its metadata, and has that of its embedded objects checked', () => {
    const screen = `
      apiVersion: shop.example/v1
      kind: Kit
      metdata: { name: a }
      #^^^^^^ missing-field: metadata is required.
      spec:
        other: { kind: Not_Valid }
        parts:
          - { apiVersion: v1, kind: Not_Valid, metadata: { labels: { a: b! } } }
      #                             ^^^^^^^^^ invalid-value: parts[0].kind must
      #                                                                 ^^ invalid-value: labels.a must`;
    expectProblems(checkBuiltInValues, known, screen);
  });
});

test('an image volume and its mounts get warnings, since the server may drop them', () => {
  const pod = objectOf(`
    apiVersion: v1
    kind: Pod
    metadata: { name: web }
    spec:
      volumes: [{ name: Model, image: { reference: model } }, { name: data }]
      containers: [{ name: web, image: web, volumeMounts: [{ name: Model }, { name: data }] }]`);
  const live = { ...facts, schemaBasisOf: () => undefined };
  expect(
    checkBody(pod, live)
      .map(({ severity, message }) => `${severity} ${message.split(' ')[0]}`)
      .sort(),
  ).toEqual(['error volumeMounts[1]', 'warning volumeMounts[0]', 'warning volumes[0].name']);
});
