import { expect, test } from 'vitest';
import { toYaml } from '../../../../../src/yaml/edit/render';
import { describeWith, useControlPlane } from '../../../../support/cluster';
import { definition, facts, LOOSE_SCHEMA, migrated, OUTDATED } from './outdated';

describeWith('cluster')('a migrated object', () => {
  const plane = useControlPlane();

  async function create(text) {
    const [apiVersion, kind] = ['apiVersion', 'kind'].map((key) => new RegExp(`^${key}: (.*)`, 'm').exec(text)[1]);
    const served = facts.discovery.kinds.find((one) => one.apiVersion === apiVersion && one.kind === kind);
    const path = `/apis/${apiVersion}${served.namespaced ? '/namespaces/default' : ''}/${served.resource}`;
    return plane().request('POST', `${path}?dryRun=All&fieldValidation=Strict`, text);
  }

  test.each(OUTDATED)('is accepted: $apiVersion $kind $metadata.name', async (object) => {
    expect((await plane().request('GET', `/apis/${object.apiVersion}`)).status).toBe(404);
    const { status, text } = await create(migrated(toYaml(object)));
    expect(status, text).toBe(201);
  });

  test('keeps every field of a custom resource that its loose CRD kept, and its checks', async () => {
    const old = definition('kept.example.com', { version: 'v1', validation: { openAPIV3Schema: LOOSE_SCHEMA } });
    await plane().apply(migrated(toYaml(old)));
    const send = (spec) =>
      plane().request('POST', '/apis/kept.example.com/v1/namespaces/default/jobs?dryRun=All', {
        apiVersion: 'kept.example.com/v1',
        kind: 'Job',
        metadata: { name: 'sample' },
        spec,
      });
    const spec = {
      size: 2,
      unlisted: { a: 1 },
      limits: { cpu: 1, memory: '1Gi' },
      workers: [{ replicas: 1, image: 'a' }],
    };
    expect((await send(spec)).json.spec).toEqual(spec);
    expect((await send({ size: 0 })).status).toBe(422);
  });
});

describeWith('cluster', 'old clusters')('on a server that has both versions', () => {
  const plane = useControlPlane({ version: '1.21.2' });
  const kinds = /^(Ingress|.*WebhookConfiguration)$/;

  test.each(OUTDATED.filter(({ kind }) => kinds.test(kind)))('$apiVersion $kind means what it did', async (object) => {
    // Only a number in quotes was never accepted.
    const old = toYaml(object).replace('"81"', '81').replace('Unknown', 'None');
    const name = `${object.kind}.v1.${object.kind === 'Ingress' ? 'networking' : 'admissionregistration'}.k8s.io/sample`;
    const stored = async (text) => {
      await plane().kubectl(['create', '--validate=false', '-f', '-'], text);
      const { spec, webhooks } = JSON.parse(await plane().kubectl(['get', name, '-o', 'json']));
      await plane().kubectl(['delete', name]);
      return spec ?? webhooks.map((webhook) => ({ ...webhook, sideEffects: undefined }));
    };
    expect(await stored(migrated(old))).toEqual(await stored(old));
  });
});
