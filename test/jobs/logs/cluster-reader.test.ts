import { expect, onTestFinished, test, vi } from 'vitest';
import { ApiError } from '../../../src/cluster/errors';
import { scanLog } from '../../../src/diagnostics/logs/scan';
import { ClusterReader } from '../../../src/jobs/logs/cluster-reader';
import { LogJob } from '../../../src/jobs/logs/log-job';

const namespace = (name) => (cluster) => cluster.get('Namespace', { name });

test('rules that look up the same object share one request', async () => {
  const json = vi.fn(async () => ({ kind: 'Namespace' }));
  const reader = new ClusterReader({ json }, {});
  const answers = await Promise.all([reader.run(namespace('shop')), reader.run(namespace('shop'))]);
  expect(answers).toEqual([{ kind: 'Namespace' }, { kind: 'Namespace' }]);
  expect(json).toHaveBeenCalledOnce();
});

test('a rule keeps its first answer while a slow second one arrives', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const json = vi.fn(async () => (vi.setSystemTime(Date.now() + 60_000), {}));
  await new ClusterReader({ json }, {}).run((cluster) => namespace('a')(cluster) && namespace('b')(cluster));
  expect(json).toHaveBeenCalledTimes(2);
});

test.each([
  [403, 'forbidden'],
  [404, 'absent'],
])('status %i is %s', async (status, expected) => {
  const json = () => Promise.reject(new ApiError(status, 'No.'));
  expect(await new ClusterReader({ json }, {}).run(namespace('shop'))).toBe(expected);
});

test('a failed request leaves a finding unverified, and a bug gets through', async () => {
  const findings = scanLog('Error: unable to create new content in namespace shop because it is being terminated');
  const confirmWith = (error) =>
    new LogJob({
      connection: { json: () => Promise.reject(error) },
      refusals: { explain: async (all) => all },
    }).confirm(findings);
  expect(await confirmWith(new ApiError(500, 'etcd is down.'))).toMatchObject([
    { state: 'unverified', evidence: ['The cluster could not be asked: etcd is down.'] },
  ]);
  await expect(confirmWith(new TypeError('a bug'))).rejects.toThrow(TypeError);
});
