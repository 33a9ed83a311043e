import { expect, test } from 'vitest';
import { releaseDataOf } from '../../../scripts/catalog/servers';
import { SavedCatalog } from '../../../src/cluster/targets/saved-catalog';
import { releaseData } from '../../../src/cluster/targets/saved/releases';
import { checkBody, checkType } from '../../../src/diagnostics/manifests/check-object';
import { targetOf } from '../../../src/jobs/check/target/target';
import { servedKind } from '../../../src/model/target/discovery';
import { examples } from '../../diagnostics/manifests/built-in/examples';
import { describeWith, useControlPlane } from '../../support/cluster';
import { objectOf } from '../../support/screen';
import { TESTED_RELEASES } from '../../support/servers/versions';

/** Of the slips in each example, every so many are tried. KUBE_TRIAGE_RELEASES has them all tried. */
const STRIDE = process.env.KUBE_TRIAGE_RELEASES ? 1 : 12;

for (const version of TESTED_RELEASES) {
  describeWith('old clusters')(`--kubernetes-version, beside kube-apiserver ${version}`, () => {
    const plane = useControlPlane({ version });
    const release = version.replace(/\.\d+$/, '');

    test('has what scripts/catalog/generate.ts would write', async () => {
      expect(await releaseData(release)).toEqual(await releaseDataOf(plane()));
    });

    test('gives an error only where the server refuses, and for every kind and field that it lacks', async () => {
      const catalog = SavedCatalog.ofRelease(version);
      const discovery = await catalog.ready();
      const target = targetOf(
        catalog,
        { name: 'default', certainty: 'context' },
        { of: () => undefined, all: () => undefined },
      );
      const variants = examples().flatMap(({ object, listed, slipped }) => [
        { name: object.kind, object },
        ...[...listed, ...slipped].filter((_, index) => index % STRIDE === 0),
      ]);
      const tried = variants.map(({ name, object }) => {
        const manifest = objectOf(JSON.stringify(object));
        const problems = [...checkType(manifest, target), ...(checkBody(manifest, target) ?? [])];
        return { name, object, errors: problems.filter(({ severity }) => severity === 'error') };
      });

      const create = ({ object }) => {
        const { apiVersion, kind, metadata } = object;
        const { namespaced = false, resource = `${kind.toLowerCase()}s` } =
          servedKind(discovery, apiVersion, kind) ?? {};
        const namespace = namespaced ? `/namespaces/${encodeURIComponent(metadata?.namespace || 'default')}` : '';
        const path = `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${namespace}/${resource}`;
        return plane().request('POST', `${path}?dryRun=All&fieldValidation=Strict`, object);
      };
      const answers = await Promise.all(tried.map(create));
      const isLacking = ({ json }) => /unknown field|could not find the requested resource/.test(json?.message ?? '');
      const falseErrors = tried.filter(({ errors }, at) => errors.length > 0 && answers[at].status < 400);
      const missed = tried.filter(({ errors }, at) => errors.length === 0 && isLacking(answers[at]));
      expect(falseErrors.map(({ name, errors }) => `${name}: ${errors[0].message}`)).toEqual([]);
      expect(missed.map(({ name }) => name)).toEqual([]);
      expect(answers.filter(({ status }) => status < 400).length).toBeGreaterThan(100);
      if (process.env.KUBE_TRIAGE_RELEASES) {
        const refused = tried.filter((_, at) => answers[at].status >= 400);
        const found = refused.filter(({ errors }) => errors.length > 0);
        console.log(
          `${version}: ${tried.length - refused.length} accepted; ${found.length} of ${refused.length} refusals`,
        );
      }
      if (release < '1.34') expect(answers.filter(isLacking).length).toBeGreaterThan(10);
    });
  });
}
