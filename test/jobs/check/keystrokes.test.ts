import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { definitionOf, repository, squiggles } from '../../support/repository';
import { edits, versionsOf } from '../../support/typing';

const RUNS = Number(process.env.KUBE_TRIAGE_RUNS ?? 150);
const LONG = 'word'.repeat(500);

const described = (fields) => ({ type: 'object', description: LONG, ...fields });
const size = described({ properties: { size: { type: 'integer', default: 1, minimum: 1 } } });
const CRD = definitionOf(
  'Engine',
  { v1: {} },
  {
    spec: {
      sized: size,
      nested: described({ properties: { size }, default: { size: { size: 2 } } }),
      keyed: {
        type: 'array',
        'x-kubernetes-list-type': 'map',
        'x-kubernetes-list-map-keys': ['name'],
        items: described({ properties: { name: { type: 'string', description: LONG, default: 'a' } } }),
      },
      ruled: described({ properties: { size }, 'x-kubernetes-validations': [{ rule: 'has(self.size)' }] }),
    },
  },
);
const container = (name) => ({ name, image: 'web:1', args: [LONG], ports: [{ containerPort: 80, protocol: 'TCP' }] });
const POD = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'web', annotations: { note: LONG } },
  spec: { initContainers: [container('a')], containers: [container('b'), container('c')] },
};
const textOf = (object) => stringify(object, { lineWidth: 0, aliasDuplicateObjects: false });

/** Checks each version as an open editor does, and resolves to the findings of each. */
async function typed(versions, options = () => ({})) {
  const { job, source, findings, workspace } = repository({ 'a.yaml': versions[0] });
  job.checkNow(source('a.yaml'));
  await Promise.all([findings('a.yaml'), workspace.stores.settled()]);
  let previous;
  return versions.map((text, index) => {
    const file = { ...source('a.yaml'), text, ...options(index) };
    previous = job.checkNow(file, previous);
    return { text, found: previous.findings, afresh: job.checkNow(file).findings };
  });
}

test.each([
  ['a CRD', textOf(CRD)],
  ['a Pod', textOf(POD)],
])('after any keystrokes, %s has the findings that a first check gives', async (_, original) => {
  const codes = new Set();
  await fc.assert(
    fc.asyncProperty(edits, async (some) => {
      for (const { found, afresh } of await typed([original, ...versionsOf(original, some)])) {
        expect(found).toEqual(afresh);
        for (const { code } of found) codes.add(code);
      }
    }),
    { numRuns: RUNS },
  );
  expect([...codes]).toEqual(expect.arrayContaining(['unknown-field', 'wrong-type', 'missing-field', 'invalid-value']));
});

test('a fault in a part that was not touched stays, and moves with its line', async () => {
  const faulty = textOf(CRD).replace('minimum: 1', 'minimum: 5');
  const shown = (await typed([faulty, `# a\n${faulty}`])).map(({ text, found }) => squiggles(text, found));
  const line = faulty.split('\n').findIndex((one) => one.includes('default: 1')) + 1;
  expect(shown).toEqual([[`error invalid-value ${line}: 1`], [`error invalid-value ${line + 1}: 1`]]);
});

test('a part that passed in a patch is judged again once the file is whole', async () => {
  const text = textOf({ ...POD, spec: { containers: [container(undefined)] } });
  const checks = await typed([text, `${text}# a\n`], (index) => ({ partial: index === 0 }));
  expect(checks.map(({ found }) => found.map(({ code }) => code))).toEqual([[], ['missing-field']]);
});
