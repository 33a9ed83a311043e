import { once } from 'node:events';
import tls from 'node:tls';
import { expect, test } from 'vitest';
import { trustedAuthorities } from '../../../src/cluster/client/transport/authorities';
import { type Certified, certify } from '../../support/servers/certificates';
import { base64, kubeconfigOf, open, webServer } from '../../support/servers/connections';

const root = certify('root', { authority: true });
const intermediate = certify('intermediate', { issuer: root, authority: true });
const leaf = certify('leaf', { issuer: root });

/** Connects as an old Node does, without `allowPartialTrustChain`. */
async function handshake(trusted: Certified, issuer: Certified) {
  const server = await webServer(() => undefined, certify('server', { issuer, hosts: ['127.0.0.1'] }));
  const { settings } = open({
    kubeconfig: kubeconfigOf({ server, 'certificate-authority-data': base64(trusted.cert) }),
  });
  const socket = tls.connect({
    host: '127.0.0.1',
    port: Number(new URL(server).port),
    ca: trustedAuthorities(settings),
  });
  await once(socket, 'secureConnect').finally(() => socket.destroy());
}

test('an intermediate authority is enough to trust, in any version of Node', async () => {
  await handshake(intermediate, intermediate);
});

test('that trusts neither its root, nor a namesake, nor what a certificate that is no authority has signed', async () => {
  await expect(handshake(intermediate, root)).rejects.toThrow();
  await expect(handshake(intermediate, certify('intermediate', { issuer: root, authority: true }))).rejects.toThrow();
  await expect(handshake(leaf, leaf)).rejects.toThrow();
});

test('an intermediate that is only for clients vouches for no server', async () => {
  const limited = certify('limited', { issuer: root, authority: true, forClients: true });
  await expect(handshake(limited, limited)).rejects.toThrow();
});
