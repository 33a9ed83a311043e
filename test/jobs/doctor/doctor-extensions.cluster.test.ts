import { execFile } from 'node:child_process';
import { delimiter, dirname } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { certify } from '../../support/servers/certificates';
import { describeWith, useControlPlane } from '../../support/cluster';
import { doctor, stepOf } from '../../support/diagnosis';
import { object } from '../../support/installs';
import { definitionOf } from '../../support/repository';

const OLD = certify('old', { authority: true, expires: new Date('2024-03-01T00:00:00Z') }).cert;
const NEW = certify('new', { authority: true }).cert;
const bundleOf = (...certificates) => Buffer.from(certificates.join('')).toString('base64');
const service = { namespace: 'default', name: 'gone' };

describeWith('cluster')('the doctor, on what extends the API server', () => {
  const plane = useControlPlane();
  const findingsIn = async (step) => stepOf(await doctor({ kubeconfig: plane().kubeconfig }), step).findings;
  const converted = (kind, versions, caBundle) => {
    const definition = definitionOf(kind, versions);
    const webhook = { conversionReviewVersions: ['v1'], clientConfig: { service, caBundle } };
    return { ...definition, spec: { ...definition.spec, conversion: { strategy: 'Webhook', webhook } } };
  };

  test('finds the stored version that an upgrade fails on, and its commands end that', async () => {
    const [both, upgraded] = [{ v1: {}, v1beta1: {} }, { v1: {} }].map((versions) => definitionOf('Widget', versions));
    await plane().apply(definitionOf('Widget', { v1beta1: {} }));
    await plane().apply(object('example.com/v1beta1 Widget', 'a', { namespace: 'default' }));
    expect(await findingsIn('CRDs')).toEqual([]);
    await plane().apply(both);
    await expect(plane().kubectl(['replace', '-f', '-'], JSON.stringify(upgraded))).rejects.toThrow('storedVersions');

    const [finding] = await findingsIn('CRDs');
    expect(finding).toMatchObject({
      code: 'crd-outdated',
      severity: 'warning',
      message: expect.stringContaining('v1beta1'),
    });
    const [, migrate, trim] = /\((.*)\), and then: (.*)/.exec(finding.explanation.nextStep);
    const PATH = [dirname(plane().programs.kubectl), process.env.PATH].join(delimiter);
    await promisify(execFile)('sh', ['-c', `${migrate} && ${trim}`], {
      env: { ...process.env, PATH, KUBECONFIG: plane().kubeconfig },
    });
    expect(await findingsIn('CRDs')).toEqual([]);
    await plane().kubectl(['replace', '-f', '-'], JSON.stringify(upgraded));
  });

  test('finds a conversion webhook without a backend, unless it is never called', async () => {
    await plane().apply(converted('Gadget', { v1: {} }, bundleOf(OLD)));
    expect(await findingsIn('CRDs')).toEqual([]);
    await plane().apply(converted('Gadget', { v1: {}, v2: {} }, bundleOf(OLD)));
    await plane().apply(object('example.com/v1 Gadget', 'a', { namespace: 'default' }));
    const read = () => plane().request('GET', '/apis/example.com/v2/namespaces/default/gadgets/a');
    await expect.poll(async () => (await read()).text, { timeout: 20_000 }).toContain('conversion webhook');
    expect((await findingsIn('CRDs')).map(({ code, message }) => `${code} ${message}`)).toEqual([
      expect.stringMatching(
        /^webhook-unavailable The conversion webhook of gadgets.example.com cannot be called. .*default\/gone/,
      ),
      expect.stringMatching(/^webhook-unavailable The caBundle of .* expired on 2024-03-01/),
    ]);
  });

  test('finds a caBundle in which every certificate has expired', async () => {
    const configuration = (name, caBundle, failurePolicy = 'Fail') => {
      const rules = [
        { operations: ['CREATE'], apiGroups: ['unused.example.com'], apiVersions: ['*'], resources: ['*'] },
      ];
      const webhook = {
        clientConfig: { url: 'https://127.0.0.1:1/', caBundle },
        rules,
        failurePolicy,
        sideEffects: 'None',
        admissionReviewVersions: ['v1'],
      };
      const webhooks = ['a', 'b'].map((first) => ({ ...webhook, name: `${first}.example.com` }));
      return object('admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration', name, { webhooks });
    };
    const spec = {
      group: 'old.example.com',
      version: 'v1',
      groupPriorityMinimum: 1,
      versionPriority: 1,
      service,
      caBundle: bundleOf(OLD),
    };
    await plane().apply(
      configuration('expired', bundleOf(OLD)),
      configuration('ignored', bundleOf(OLD), 'Ignore'),
      configuration('rotating', bundleOf(OLD, NEW)),
      configuration('unreadable', bundleOf('-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n')),
      object('apiregistration.k8s.io/v1 APIService', 'v1.old.example.com', { spec }),
    );
    expect((await findingsIn('Webhooks')).map(({ severity, object }) => `${severity} ${object.name}`)).toEqual([
      'error expired',
      'warning ignored',
    ]);
    expect((await findingsIn('API services'))[0].message).toContain(
      'The caBundle of APIService v1.old.example.com expired',
    );
  });
});
