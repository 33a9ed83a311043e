import { expect, test } from 'vitest';
import { certify } from '../../support/servers/certificates';
import { describeWith, useControlPlane } from '../../support/cluster';
import { base64, folderWith, jwt } from '../../support/servers/connections';
import { doctor, failures, stepOf } from '../../support/diagnosis';
import { useFaultProxy } from '../../support/servers/fault-proxy';
import { OLD_VERSIONS } from '../../support/servers/versions';

const authority = certify('test-authority', { authority: true });
const flags = [`--client-ca-file=${folderWith({ ca: authority.cert })('ca')}`];

function certifiedUser(name: string, expires?: Date) {
  const { cert, key } = certify(name, { issuer: authority, expires });
  return { 'client-certificate-data': base64(cert), 'client-key-data': base64(key) };
}

describeWith('cluster')('the doctor', () => {
  const plane = useControlPlane({ flags });
  const proxy = useFaultProxy(plane);
  const asAdmin = () => doctor({ kubeconfig: proxy().kubeconfig });
  const asUser = (user: object) => doctor({ kubeconfig: plane().writeKubeconfig({ user }) });

  test('finds nothing wrong with a healthy cluster, and only reads', async () => {
    const diagnosis = await asAdmin();
    expect(diagnosis).toMatchObject({ usable: true, context: 'sandbox', server: proxy().server });
    expect(diagnosis.steps.map(({ name, outcome, evidence }) => `${name} ${outcome}: ${evidence.join(' ')}`)).toEqual([
      `Kubeconfig passed: Context sandbox, namespace default, from ${proxy().kubeconfig}.`,
      'Credentials passed: A token of user "sandbox".',
      `Address passed: ${proxy().server} accepts connections.`,
      expect.stringMatching(/^TLS passed: The server's certificate is trusted. It was issued by CN=127.* UTC.$/),
      expect.stringMatching(/^Kubernetes API passed: It is Kubernetes v1\./),
      'Identity passed: You are admin, in system:masters, system:authenticated.',
      expect.stringMatching(/^Discovery passed: The server lists \d+ kinds in \d+ API versions.$/),
      'kubectl cache skipped: kubectl has no current discovery cache for this server.',
      'Control plane passed: The API server and its etcd are ready.',
      expect.stringMatching(
        /^API services passed: (\d+) of \1 APIServices are available. metrics.k8s.io is not installed/,
      ),
      'CRDs passed: There is no CRD.',
      'Webhooks passed: There is no webhook Service.',
      'Nodes passed: There is no node.',
      'System pods passed: No pod in kube-system is Pending.',
    ]);
    expect(proxy().urls(/secret/)).toEqual([]);
    expect(
      proxy()
        .requests.filter(({ method }) => method !== 'GET')
        .map(({ url }) => url),
    ).toEqual(['/apis/authentication.k8s.io/v1/selfsubjectreviews']);
  });

  test.each([
    [
      { token: jwt({ exp: 1_600_000_000 }) },
      'Credentials: unauthorized: The token of user "sandbox" expired on 2020-09-13 12:26 UTC.',
    ],
    [
      certifiedUser('alice', new Date('2021-03-04T05:06Z')),
      'Credentials: unauthorized: The client certificate of user "sandbox" expired on 2021-03-04 05:06 UTC.',
    ],
    [{ token: 'revoked' }, 'refused the token of user "sandbox".'],
    [{}, 'wants a login, and none was sent.'],
  ])('a dead login is unauthorized, and never "not served" (%#)', async (user, words) => {
    const diagnosis = await asUser(user);
    expect(failures(diagnosis)).toEqual([expect.stringContaining(words)]);
    expect(diagnosis.usable).toBe(false);
    expect(['Kubernetes API', 'Identity', 'Discovery'].map((name) => stepOf(diagnosis, name).outcome)).toEqual([
      'passed',
      'failed',
      'skipped',
    ]);
  });

  test('plain HTTP to the API server', async () => {
    const kubeconfig = plane().writeKubeconfig({ cluster: { server: `127.0.0.1:${plane().port}` } });
    expect(failures(await doctor({ kubeconfig }))).toEqual([expect.stringContaining('Start it with https://.')]);
  });

  test('an API server without etcd: no list is waited for', async () => {
    proxy().inject('hang', { match: /limit=/ });
    proxy().inject(
      { status: 500, body: '[+]ping ok\n[-]etcd failed: reason withheld\nreadyz check failed' },
      { match: /readyz/ },
    );
    const diagnosis = await asAdmin();
    expect(failures(diagnosis)).toEqual([expect.stringMatching(/^Control plane: .*These checks fail: etcd\./)]);
    expect(stepOf(diagnosis, 'Nodes')).toMatchObject({
      outcome: 'skipped',
      evidence: ['The API server cannot read its storage.'],
    });
    expect(diagnosis.usable).toBe(false);
  });

  test('one read that fails spoils no other step', async () => {
    proxy().inject({ status: 500 }, { match: /nodes/ });
    expect(failures(await asAdmin())).toEqual([
      expect.stringMatching(/^Nodes: .*reading nodes failed: "injected 500"/),
    ]);
  });

  test('a server that dies halfway through', async () => {
    proxy().inject('reset', { match: () => proxy().requests.length > 1 });
    expect(failures(await asAdmin())).toEqual([expect.stringMatching(/^Address: apiserver-unreachable/)]);
  });
});

describeWith('old clusters')(`the doctor on Kubernetes ${OLD_VERSIONS[0]}`, () => {
  const plane = useControlPlane({ version: OLD_VERSIONS[0], flags });

  test('says who the user is without a SelfSubjectReview', async () => {
    const alice = await doctor({ kubeconfig: plane().writeKubeconfig({ user: certifiedUser('alice') }) });
    expect(stepOf(alice, 'Identity').evidence).toEqual(['You are alice.']);
    const admin = await doctor({ kubeconfig: plane().kubeconfig });
    expect(stepOf(admin, 'Identity').evidence).toEqual(['The server accepts the login, and does not say whose it is.']);
    expect(failures(admin)).toEqual([]);
  });
});
