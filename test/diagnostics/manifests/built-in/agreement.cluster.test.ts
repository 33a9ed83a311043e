import { beforeAll, expect, test } from 'vitest';
import { CATALOG_VERSION } from '../../../../scripts/catalog/servers';
import { checkBuiltInValues } from '../../../../src/diagnostics/manifests/built-in/check';
import { Field } from '../../../../src/diagnostics/manifests/built-in/engine/field';
import { violationsOf } from '../../../../src/diagnostics/manifests/built-in/engine/violations';
import { namespaced, storedObject } from '../../../../src/diagnostics/manifests/built-in/fields/metadata';
import { KINDS } from '../../../../src/diagnostics/manifests/built-in/kinds';
import { describeWith, useControlPlane } from '../../../support/cluster';
import { objectOf, targetOf } from '../../../support/screen';
import { OLD_VERSIONS } from '../../../support/servers/versions';
import { examples, valueAt } from './examples';
import { traceRules } from './traced-rules';

const manifestFor = (object) => objectOf(JSON.stringify(object));

/** The server's kinds, and its answer to a dry run. */
async function judgeOn(plane) {
  const { groups } = (await plane.request('GET', '/apis')).json;
  const apiVersions = ['v1', ...groups.flatMap(({ versions }) => versions.map(({ groupVersion }) => groupVersion))];
  const rootOf = (apiVersion) => `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}`;
  const kinds = [];
  for (const apiVersion of apiVersions) {
    for (const { name, kind, namespaced } of (await plane.request('GET', rootOf(apiVersion))).json.resources) {
      if (!name.includes('/')) kinds.push({ apiVersion, kind, namespaced, resource: name });
    }
  }
  const kindOf = (object) =>
    kinds.find(({ apiVersion, kind }) => apiVersion === object.apiVersion && kind === object.kind);
  const create = (object) => {
    const { apiVersion, namespaced, resource } = kindOf(object);
    const namespace = `/namespaces/${encodeURIComponent(object.metadata?.namespace || 'default')}`;
    return plane.request('POST', `${rootOf(apiVersion)}${namespaced ? namespace : ''}/${resource}?dryRun=All`, object);
  };
  return { facts: targetOf({ kinds }), kindOf, create };
}

const { tables, names } = traceRules({ ...KINDS, storedObject, namespaced });
const EXAMPLES = examples();

/**
 * The variants that break a rule, less those that repeat another's slip on the same kind. A rule that only warns
 * counts where no other is broken.
 */
function breakingVariants() {
  const distinct = new Map();
  for (const { object: original, listed, doubtful, suspected, slipped } of EXAMPLES) {
    const scope = original.metadata.namespace === 'default' ? tables.namespaced : [];
    const rules = [tables[`${original.apiVersion} ${original.kind}`], tables.storedObject, scope];
    for (const variant of [...listed, ...doubtful, ...suspected, ...slipped]) {
      const manifest = manifestFor(variant.object);
      const violations = violationsOf(rules, Field.root(manifest.root, false));
      const refusals = violations.filter(({ warning }) => !warning);
      const isWarning = refusals.length === 0;
      const broken = [...new Set((isWarning ? violations : refusals).map(({ rule }) => rule))];
      const slip = [original.kind, broken, variant.name.split(' = ').at(-1)].join();
      if (broken.length > 0) distinct.set(slip, { ...variant, original, manifest, broken, isWarning });
    }
  }
  return [...distinct.values()];
}

// Found before any server starts, since its idle connections would close during so long a pause.
let breaking;
beforeAll(() => {
  breaking = breakingVariants();
});

const errorIn = (manifest, facts) => checkBuiltInValues(manifest, facts).find(({ severity }) => severity === 'error');

/** An invalid namespace is not found, and an empty quantity does not decode. Most other faults are a 422. */
const isRefusal = ({ status, json }) =>
  [400, 404, 422].includes(status) || (status === 500 && json.message.includes('port is already allocated'));

describeWith('cluster')(`the value rules, beside kube-apiserver ${CATALOG_VERSION}`, () => {
  const plane = useControlPlane({ version: CATALOG_VERSION });
  let judge;
  beforeAll(async () => {
    judge = await judgeOn(plane());
  });

  const severitiesOf = (object) => [
    ...new Set(checkBuiltInValues(manifestFor(object), judge.facts).map(({ severity }) => severity)),
  ];

  test.each(EXAMPLES)('both accept the example of $object.kind', async ({ object, warned }) => {
    const { status, json } = await judge.create(object);
    expect(status, json.message).toBe(201);
    expect(severitiesOf(object)).toEqual(warned ? ['warning'] : []);
  });

  test('both warn of each doubtful variant that an example lists, or the server lacks its feature gate', async () => {
    const disagreements = [];
    for (const { object, name } of EXAMPLES.flatMap(({ doubtful }) => doubtful)) {
      const { status, headers } = await judge.create(object);
      const isGated = checkBuiltInValues(manifestFor(object), judge.facts)[0]?.message.includes('feature gate');
      const agrees = isGated ? status === 422 : status === 201 && headers.warning;
      if (!agrees || severitiesOf(object).join() !== 'warning') disagreements.push(name);
    }
    expect(disagreements).toEqual([]);
  });

  test('both refuse each variant that an example lists', async () => {
    const disagreements = [];
    for (const { object, name } of EXAMPLES.flatMap(({ listed }) => listed)) {
      if (!errorIn(manifestFor(object), judge.facts) || !isRefusal(await judge.create(object)))
        disagreements.push(name);
    }
    expect(disagreements).toEqual([]);
  });

  test('the server refuses each suspected variant, which gets a warning', async () => {
    for (const { object, name } of EXAMPLES.flatMap(({ suspected }) => suspected)) {
      expect([severitiesOf(object), isRefusal(await judge.create(object))], name).toEqual([['warning'], true]);
    }
  });

  test('every rule has a variant that breaks it alone', () => {
    const shown = new Set(breaking.flatMap(({ broken }) => (broken.length === 1 ? broken : [])));
    expect(names.filter((rule) => !shown.has(rule))).toEqual([]);
  });

  test('the server refuses every variant that breaks a rule, or warns where we do', async () => {
    const answers = await Promise.all(breaking.map(({ object }) => judge.create(object)));
    const accepted = breaking.filter(
      ({ isWarning }, index) => !isRefusal(answers[index]) && !(isWarning && answers[index].headers.warning),
    );
    expect(accepted.map(({ name, broken }) => `${name} breaks ${broken.join()}`)).toEqual([]);
  });
});

for (const version of OLD_VERSIONS) {
  describeWith('old clusters')(`the value rules, beside kube-apiserver ${version}`, () => {
    const plane = useControlPlane({ version });

    test('the server refuses whatever gets an error', async () => {
      const { facts, kindOf, create } = await judgeOn(plane());
      const stored = new Map();
      for (const { object } of EXAMPLES.filter(({ object }) => kindOf(object))) {
        const { status, json } = await create(object);
        if (status === 201) stored.set(object, json);
      }
      // A field that this server drops as unknown is for the schema to report.
      const isKnown = ({ original, paths }) =>
        stored.has(original) &&
        paths.every(
          (path) => valueAt(original, path) === undefined || valueAt(stored.get(original), path) !== undefined,
        );
      const withErrors = breaking.filter((variant) => isKnown(variant) && errorIn(variant.manifest, facts));
      const distinct = [
        ...new Map(withErrors.map((variant) => [variant.original.kind + variant.broken, variant])).values(),
      ];

      const answers = await Promise.all(distinct.map(({ object }) => create(object)));
      expect(distinct.filter((_, index) => !isRefusal(answers[index])).map(({ name }) => name)).toEqual([]);
      expect(distinct.length).toBeGreaterThan(500);
    });
  });
}
