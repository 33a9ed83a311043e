import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { beforeEach, expect, test, vi } from 'vitest';
import { ClusterCache } from '../../../src/cluster/targets/cache';

const PROD = { context: 'prod', server: 'https://me:hunter2@prod.example' };
const folder = () => join(envPaths('kube-triage', { suffix: '' }).cache, 'clusters');
const paths = () => readdirSync(folder()).map((name) => join(folder(), name));

beforeEach(() => {
  vi.stubEnv('XDG_CACHE_HOME', mkdtempSync(join(homedir(), 'cache-')));
  rmSync(dirname(folder()), { recursive: true, force: true });
});

test('each cluster has its own answers, and no file names it', async () => {
  await new ClusterCache(PROD).write('a', [1]);
  expect(await new ClusterCache(PROD).read('a')).toMatchObject({ value: [1] });
  expect(await new ClusterCache({ ...PROD, server: 'https://test.example' }).read('a')).toBeUndefined();
  expect(
    paths()
      .map((path) => path + readFileSync(path, 'utf8'))
      .join(),
  ).not.toContain('hunter2');
});

test('the age runs from the last confirmation', async () => {
  const cache = new ClusterCache(PROD);
  expect(await cache.confirm('a')).toBe(false);
  await cache.write('a', 1);
  utimesSync(paths()[0], 1000, 1000);
  expect((await cache.read('a')).confirmedAt).toBe(1_000_000);
  expect(await cache.confirm('a')).toBe(true);
  expect((await cache.read('a')).confirmedAt).toBeGreaterThan(Date.now() - 60_000);
});

test.each([(text) => text.slice(0, -2), (text) => text.replace('Pod', 'Pad'), () => '', () => '{}'])(
  'a damaged file is an empty cache, until the next write',
  async (damage) => {
    const cache = new ClusterCache(PROD);
    await cache.write('a', ['Pod']);
    writeFileSync(paths()[0], damage(readFileSync(paths()[0], 'utf8')));
    expect(await cache.read('a')).toBeUndefined();
    await cache.write('a', ['Pod']);
    expect(await cache.read('a')).toMatchObject({ value: ['Pod'] });
  },
);

test('a folder that cannot be written is an empty cache', async () => {
  mkdirSync(dirname(folder()), { recursive: true });
  writeFileSync(folder(), 'a file in its place');
  const cache = new ClusterCache(PROD);
  await cache.write('a', 1);
  expect(await cache.read('a')).toBeUndefined();
});

test('a window never reads half of what another writes', async () => {
  const [one, other] = [new ClusterCache(PROD), new ClusterCache(PROD)];
  const values = ['a', 'b'].map((letter) => letter.repeat(200_000));
  await one.write('a', values[0]);
  for (let round = 0; round < 20; round++) {
    const [, , read] = await Promise.all([one.write('a', values[0]), other.write('a', values[1]), other.read('a')]);
    expect(values.includes(read?.value)).toBe(true);
  }
  expect(paths()).toHaveLength(1);
});

test('past its size, what was confirmed longest ago goes', async () => {
  const old = new ClusterCache({ ...PROD, context: 'gone' });
  await old.write('a', 'x'.repeat(600));
  utimesSync(paths()[0], 1000, 1000);
  const cache = new ClusterCache(PROD, 1000);
  await cache.write('a', 'x'.repeat(600));
  expect(await old.read('a')).toBeUndefined();
  expect(await cache.read('a')).toBeDefined();
});
