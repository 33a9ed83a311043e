import { generateKeyPairSync, type KeyObject, sign } from 'node:crypto';

const DAY = 86_400_000;

export interface Certified {
  name: string;
  cert: string;
  key: string;
  privateKey: KeyObject;
}

interface CertificateOptions {
  /** By default it signs itself. */
  issuer?: Certified;
  authority?: boolean;
  /** Host names, or IPv4 addresses. */
  hosts?: string[];
  expires?: Date;
  /** Limits its extended key usage to clientAuth. */
  forClients?: boolean;
}

/** An X.509 certificate with any dates, which Node can check but not make. */
export function certify(name: string, options: CertificateOptions = {}): Certified {
  const { issuer, authority = false, hosts = [], expires = new Date(Date.now() + DAY) } = options;
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const ecdsaWithSha256 = sequence(oid('2a8648ce3d040302'));
  const basicConstraints = extension('551d13', authority ? sequence(der(0x01, Buffer.of(0xff))) : sequence());
  const subjectAltName = hosts.length ? [extension('551d11', sequence(...hosts.map(generalName)))] : [];
  const usage = options.forClients ? [extension('551d25', sequence(oid('2b06010505070302')))] : [];
  const content = sequence(
    der(0xa0, der(0x02, Buffer.of(2))),
    der(0x02, Buffer.of(1)),
    ecdsaWithSha256,
    commonName(issuer?.name ?? name),
    sequence(time(new Date(Math.min(expires.getTime(), Date.now()) - DAY)), time(expires)),
    commonName(name),
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(basicConstraints, ...subjectAltName, ...usage)),
  );
  const signature = der(0x03, Buffer.of(0), sign('sha256', content, issuer?.privateKey ?? privateKey));
  const base64 = sequence(content, ecdsaWithSha256, signature)
    .toString('base64')
    .match(/.{1,64}/g)!;
  const cert = ['-----BEGIN CERTIFICATE-----', ...base64, '-----END CERTIFICATE-----', ''].join('\n');
  return { name, cert, key: String(privateKey.export({ type: 'pkcs8', format: 'pem' })), privateKey };
}

function der(tag: number, ...parts: Buffer[]) {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.of(tag, ...size), body]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const oid = (hex: string) => der(0x06, Buffer.from(hex, 'hex'));
const extension = (id: string, value: Buffer) => sequence(oid(id), der(0x04, value));
const commonName = (name: string) => sequence(der(0x31, sequence(oid('550403'), der(0x0c, Buffer.from(name)))));
const time = (date: Date) => der(0x17, Buffer.from(`${date.toISOString().replace(/\D/g, '').slice(2, 14)}Z`));
const generalName = (host: string) =>
  /^[\d.]+$/.test(host) ? der(0x87, Buffer.from(host.split('.').map(Number))) : der(0x82, Buffer.from(host));
