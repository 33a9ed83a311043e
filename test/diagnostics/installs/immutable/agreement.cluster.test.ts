import { beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { checkImmutable } from '../../../../src/diagnostics/installs/immutable/check';
import { customResourceSchema } from '../../../../src/model/target/openapi';
import { describeWith, useControlPlane } from '../../../support/cluster';
import { applyFix, findingsOf } from '../../../support/screen';
import { DEFINITION, OBJECTS } from './changes';

const EXPANDABLE = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: expandable}, provisioner: p,
  allowVolumeExpansion: true}`;

/** With its compiled types, kubectl makes the same patches much sooner. */
const APPLY = ['apply', '--validate=false', '--openapi-patch=false'];
const SCHEMAS = { Disk: customResourceSchema(DEFINITION.spec.versions[0].schema.openAPIV3Schema) };

function changed(original, change) {
  const object = structuredClone(original);
  for (const [path, value] of Object.entries(parse(change))) {
    const keys = path.split('/');
    const parent = keys.slice(0, -1).reduce((map, key) => (map[key] ??= {}), object);
    if (value === null) delete parent[keys.at(-1)];
    else parent[keys.at(-1)] = value;
  }
  return object;
}

/** Each case has a live object of its own, since kubectl answers for a whole batch by name. */
const CASES = OBJECTS.flatMap(({ refused, accepted, ...object }) =>
  [...refused, ...accepted, '{}'].map((change) => ({ ...object, change, isRefused: refused.includes(change) })),
).map(({ type, body, change, ...rest }, index) => {
  const [apiVersion, kind] = type.split(' ');
  const named = (yaml) => yaml.replaceAll('NAME', `case-${index}`);
  const original = { apiVersion, kind, metadata: { name: named('NAME') }, ...parse(named(`---\n ${body}`)) };
  const text = stringify(changed(original, named(change)), { version: '1.1' });
  return { ...rest, title: `${kind} ${change}`, name: original.metadata.name, original, text };
});

describeWith('cluster')('immutable fields, beside kubectl apply', () => {
  const plane = useControlPlane();
  let minorVersion, live;

  const kubectl = (args, texts) => plane().kubectl([...args, '-f', '-'], texts.join('\n---\n'));
  const originals = (cases) => cases.map(({ original }) => stringify(original));
  const check = (object) =>
    checkImmutable(object, live.get(object.name), 'sandbox', { minorVersion, schema: SCHEMAS[object.kind] });
  const findingsIn = (text) => findingsOf(check, {}, text);

  async function namesAccepted(texts) {
    const args = [...APPLY, '--dry-run=server', '-o', 'name'];
    const output = await kubectl(args, texts).catch((error) => error.stdout);
    return new Set(output.match(/(?<=\/).+/g));
  }

  beforeAll(async () => {
    minorVersion = Number((await plane().request('GET', '/version')).json.minor);
    await plane().apply(EXPANDABLE, DEFINITION);
    await kubectl(APPLY, originals(CASES));
    for (const status of new Set(CASES.flatMap((one) => one.status ?? []))) {
      const patch = ['patch', '--subresource=status', '--type=merge', '-p', JSON.stringify({ status: parse(status) })];
      await kubectl(patch, originals(CASES.filter((one) => one.status === status)));
    }
    const definitions = CASES.filter(({ original }) => original.kind === 'CustomResourceDefinition');
    await kubectl(['wait', '--for=condition=Established'], originals(definitions));
    const { items } = JSON.parse(await kubectl(['get', '-o', 'json'], originals(CASES)));
    live = new Map(items.map((item) => [item.metadata.name, item]));
  });

  test('reports the changes that are refused, and no others', async () => {
    const accepted = await namesAccepted(CASES.map(({ text }) => text));
    for (const { title, name, text, isRefused } of CASES) {
      expect.soft(!accepted.has(name), `the server refuses ${title}`).toBe(isRefused);
      expect.soft(findingsIn(text).length > 0, `a finding for ${title}`).toBe(!accepted.has(name));
    }
  });

  test('its fixes get a change accepted', async () => {
    const fixed = CASES.flatMap(({ title, name, text }) => {
      const [finding, ...others] = findingsIn(text);
      const fix = others.length === 0 && finding?.fixes?.[0];
      return fix ? [{ title, name, text: applyFix(text, fix) }] : [];
    });
    const accepted = await namesAccepted(fixed.map(({ text }) => text));
    expect(fixed.length).toBeGreaterThan(50);
    expect(fixed.filter(({ name }) => !accepted.has(name)).map(({ title }) => title)).toEqual([]);
    expect(fixed.flatMap(({ text }) => findingsIn(text))).toEqual([]);
  });
});
