import { beforeAll, expect, test } from 'vitest';
import { checkScale } from '../../../../src/diagnostics/manifests/schema/scale';
import { checkSchema } from '../../../../src/diagnostics/manifests/schema/validate';
import { kindSchemas } from '../../../../src/model/target/openapi';
import { describeWith, useControlPlane } from '../../../support/cluster';
import { dedent, objectOf, targetOf } from '../../../support/screen';
import { OLD_VERSIONS } from '../../../support/servers/versions';
import { BUILT_IN_EXAMPLES } from './built-in-examples';
import { objectionTo, probesOf } from './probes';
import { definitionOf, EXAMPLES, widget, widgetSchema } from './widget';

const pathOf = (apiVersion) => `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;

/** Every kind that can be created, with its schema as the server publishes it. */
async function servedKinds(plane) {
  const hasV3 = (await plane.request('GET', '/openapi/v3')).status === 200;
  const v2 = hasV3 ? undefined : (await plane.request('GET', '/openapi/v2')).json;
  const { groups } = (await plane.request('GET', '/apis')).json;
  const kinds = [];
  for (const apiVersion of ['v1', ...groups.flatMap(({ versions }) => versions.map((one) => one.groupVersion))]) {
    const schemaOf = kindSchemas(v2 ?? (await plane.request('GET', `/openapi/v3${pathOf(apiVersion)}`)).json);
    const { resources } = (await plane.request('GET', pathOf(apiVersion))).json;
    for (const { name, kind, namespaced, verbs } of resources) {
      if (name.includes('/') || !verbs.includes('create')) continue;
      const url = `${pathOf(apiVersion)}${namespaced ? '/namespaces/default' : ''}/${name}?dryRun=All`;
      const keepsStatus = !resources.some((other) => other.name === `${name}/status`);
      const options = { custom: apiVersion.startsWith('shop.example'), keepsStatus };
      const check = (text) => checkSchema(objectOf(text), schemaOf(apiVersion, kind), options);
      kinds.push({ apiVersion, kind, url, check, schema: schemaOf(apiVersion, kind), ...options });
    }
  }
  return kinds;
}

/** The required fields and enums that we call errors and the server lets pass, and how many it refuses too. */
async function probeBuiltInKinds(plane, kinds) {
  const tried = new Set();
  const result = { falseErrors: [], agreed: 0 };
  for (const served of kinds.filter(({ custom, schema }) => !custom && schema)) {
    // A pod's fields are tried once, not again in each kind that holds a pod.
    const probes = [...probesOf(served, served.schema)].filter(({ field, path, code }) => {
      const context = `${code} ${field} ${path.replace(/^.*spec\./, '')}`;
      return !tried.has(context) && tried.add(context);
    });
    const tryProbe = async (probe) => {
      const isSlip = ({ code, severity, facts }) =>
        code === probe.code &&
        severity === 'error' &&
        [facts.path, facts.field].join('.').replace(/\[\d+]|^\.+|\.$/g, '') === probe.path;
      if (!served.check(JSON.stringify(probe.slipped)).some(isSlip)) return;
      if (await objectionTo(plane, served.url, probe)) result.agreed++;
      else result.falseErrors.push(`${served.apiVersion} ${served.kind} ${probe.path} ${probe.code}`);
    };
    await Promise.all(probes.map(tryProbe));
  }
  return result;
}

describeWith('cluster')('the API server', () => {
  const plane = useControlPlane();
  let kinds;

  beforeAll(async () => {
    const status = { type: 'object', required: ['phase'], properties: { phase: { type: 'string' } } };
    const named = { 'x-kubernetes-validations': [{ rule: "self.metadata.name.startsWith('w')" }] };
    const swarm = { type: 'object', properties: { size: { type: 'integer' } } };
    const scale = { specReplicasPath: '.spec.size', statusReplicasPath: '.status.size' };
    await plane().apply(
      definitionOf('Widget', { ...widgetSchema(), ...named, allOf: [{ not: { required: ['text', 'count'] } }] }),
      definitionOf('Gadget', { type: 'object', properties: { status } }, { subresources: { status: {} } }),
      definitionOf('Swarm', { type: 'object', properties: { spec: swarm } }, { subresources: { scale } }),
      definitionOf('Gizmo', { type: 'object', properties: { status } }),
    );
    kinds = await servedKinds(plane());
  });

  async function expectBoth(text, verdict) {
    const { apiVersion, kind } = objectOf(text);
    const { url, check } = kinds.find((served) => served.apiVersion === apiVersion && served.kind === kind);
    const answer = await plane().request('POST', `${url}&fieldValidation=Strict`, dedent(text));
    const errors = check(text).filter(({ severity }) => severity === 'error');
    expect(
      { server: answer.status === 201 ? 'accepted' : 'refused', we: errors.length ? 'refused' : 'accepted' },
      `${text}\n${answer.json.message}`,
    ).toEqual({ server: verdict, we: verdict });
    return { errors, objection: answer.json.message };
  }

  test.each(Object.entries(BUILT_IN_EXAMPLES))('agrees on a built-in kind: %s', async (_, screen) => {
    await expectBoth(screen, /\^ [a-z-]+(:|$)/m.test(screen) ? 'refused' : 'accepted');
  });

  test.each(Object.entries(EXAMPLES).map(([field, example]) => [example.about ?? field, field, example]))(
    'agrees on a custom resource: %s',
    async (_, field, { accepted, refused }) => {
      for (const value of accepted) await expectBoth(widget(`${field}: ${value}`), 'accepted');
      for (const screen of refused) expect((await expectBoth(widget(screen), 'refused')).objection).toContain(field);
    },
  );

  test('applies what the root of a schema asks', () => expectBoth(widget('text: a\ncount: 1'), 'refused'));

  test("gives a rule's message as we do", async () => {
    const { errors, objection } = await expectBoth(widget(EXAMPLES.range.refused[0]), 'refused');
    expect(objection).toContain(errors[0].message.replace(/\.$/, ''));
  });

  test.each([
    ['{generateName: w-}', 'accepted'],
    ['{name: w, managedFields: [{manager: a, operation: Apply, fieldsV1: {"f:text": {}}}]}', 'accepted'],
    ['{name: other}', 'refused'],
    ['{name: w, lables: {a: b}}', 'refused'],
    ['{name: w, labels: {a: 1}}', 'refused'],
    ['{name: w, ownerReferences: [{apiVersion: v1, kind: Pod, name: a}]}', 'refused'],
  ])("finds a custom resource's metadata %s %s", (metadata, verdict) =>
    expectBoth(widget('text: a', metadata), verdict),
  );

  test.each([
    ['Gadget', '{}', 'accepted'],
    ['Gadget', '{phase: 1}', 'accepted'],
    ['Gadget', '{phaze: a}', 'refused'],
    ['Gizmo', '{phase: a}', 'accepted'],
    ['Gizmo', '{}', 'refused'],
  ])('finds the status of a %s, %s, %s', (kind, status, verdict) =>
    expectBoth(widget(`status: ${status}`).replace('Widget', kind), verdict),
  );

  test.each([
    [0, 201],
    [-1, 422],
    [2 ** 31, 422],
  ])('answers %i replicas in a scale path with %i', async (size, status) => {
    const text = widget(`spec: {size: ${size}}`).replace('Widget', 'Swarm');
    const versions = [{ name: 'v1', specReplicasPath: '.spec.size' }];
    const facts = targetOf({ workspaceDefinitions: [{ group: 'shop.example', kind: 'Swarm', versions }] });
    expect((await plane().request('POST', kinds.find(({ kind }) => kind === 'Swarm').url, text)).status).toBe(status);
    expect(checkScale(objectOf(text), facts)).toHaveLength(status === 201 ? 0 : 1);
  });

  test('refuses every missing field and enum value of a built-in kind that we call an error', async () => {
    const { falseErrors, agreed } = await probeBuiltInKinds(plane(), kinds);
    expect(falseErrors).toEqual([]);
    expect(agreed).toBeGreaterThan(400);
  });
});

describeWith('old clusters').each(OLD_VERSIONS)('an API server of %s', (version) => {
  const plane = useControlPlane({ version });

  test('refuses what we call an error', async () => {
    const { server, defaulted } = widgetSchema().properties;
    const properties = { server, defaulted: { ...defaulted, 'x-kubernetes-validations': undefined } };
    await plane().apply(definitionOf('Widget', { type: 'object', properties }));
    const kinds = await servedKinds(plane());
    const { check } = kinds.find(({ kind }) => kind === 'Widget');
    const errorsIn = (body) => check(widget(body)).flatMap(({ code, severity }) => (severity === 'error' ? code : []));
    expect(errorsIn('defaulted: {}')).toEqual([]);
    expect(errorsIn('server: {host: 1, prot: 2}')).toEqual(['wrong-type', 'unknown-field']);

    const { falseErrors, agreed } = await probeBuiltInKinds(plane(), kinds);
    expect(falseErrors).toEqual([]);
    expect(agreed).toBeGreaterThan(200);
  });
});
