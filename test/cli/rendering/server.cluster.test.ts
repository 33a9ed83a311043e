import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { helmPrograms } from '../../../scripts/sandbox/programs';
import { describeWith, useControlPlane } from '../../support/cluster';
import { folderWith } from '../../support/command';
import { project, shopChart } from './project';

describeWith('cluster', 'helm')('a chart and a real API server', () => {
  const plane = useControlPlane();
  const live = (files, env = {}) => project(files, { target: ['--kubeconfig', plane().kubeconfig], env });

  test.each([
    ['replicas: 0', true],
    ['replicas: "2"', true],
    ['podLabels: {spot: "true"}', true],
    ['resources: {limits: {memory: 1Gi}}', true],
    ['replicas: -1', false],
    ['podLabels: {spot: true}', false],
    ['resources: {limits: {cpu: 1}, requests: {cpu: 2}}', false],
    ['ingress: {enabled: true, host: Not_A_Host}', false],
  ])('agree on %s', async (values, isAccepted) => {
    const shop = live(shopChart({ 'values-prod.yaml': `${values}\n` }));
    const output = execFileSync((await helmPrograms()).helm, ['template', '.', '-f', 'values-prod.yaml'], {
      cwd: shop.cwd,
    });
    const accepted = await plane()
      .kubectl(['create', '--dry-run=server', '-f', '-'], output.toString())
      .then(
        () => true,
        () => false,
      );
    expect(accepted).toBe(isAccepted);
    expect((await shop.check()).squiggles).toEqual(
      isAccepted ? [] : [expect.stringMatching(/^values-prod.yaml:1 error/)],
    );
  });

  test('what helm create writes has no finding, until it is told to use a kind that the cluster lacks', async () => {
    const fresh = live({ 'values-route.yaml': 'httpRoute: {enabled: true}\n' });
    execFileSync((await helmPrograms()).helm, ['create', 'web'], { cwd: fresh.cwd });
    expect((await fresh.check('web')).squiggles).toEqual([]);
    expect((await fresh.check('web', '-f', 'values-route.yaml')).squiggles).toEqual([
      expect.stringMatching(/^web\/templates\/httproute.yaml:\d+ error kind-not-served/),
    ]);
  });

  test("the chart sees the server's version and kinds, also from the cache", async () => {
    const { gitVersion } = (await plane().request('GET', '/version')).json;
    const template =
      '{{ fail (printf "%s %v" .Capabilities.KubeVersion.Version (.Capabilities.APIVersions.Has "apps/v1/Deployment")) }}';
    const shop = live(shopChart({ 'templates/a.yaml': template }), { XDG_CACHE_HOME: folderWith({}) });
    for (const flags of [[], ['--offline']]) {
      const [{ message }] = (await shop.check(...flags)).findings;
      expect(message).toMatch(new RegExp(`"${/^v[\d.]+/.exec(gitVersion)[0]}\\S* true"`));
    }
  });

  test('a version that only helm template believes in is no error', async () => {
    const template = `
      apiVersion: {{ if .Capabilities.APIVersions.Has "policy/v1beta1" }}policy/v1beta1{{ else }}policy/v1{{ end }}
      kind: PodDisruptionBudget
      metadata: {name: shop}`;
    expect((await live(shopChart({ 'templates/budget.yaml': template })).check()).squiggles).toEqual([]);
  });
});
