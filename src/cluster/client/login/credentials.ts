import { unescape } from 'node:querystring';
import { invalidKubeconfig } from '../../../diagnostics/connection/kubeconfig';
import type { CredentialInfo } from '../../../diagnostics/connection/login';
import { ConnectionError } from '../../errors';
import { parseObject } from '../../json';
import { isKeyPair, readCertificate, readPem } from '../kubeconfig/certificates';
import type { Context, ContextUser } from '../kubeconfig/context';
import { readNamedFile } from '../kubeconfig/kubeconfig-file';
import type { Limits } from '../timing/limits';

/** Credential files are read again after this, as kubectl does. A plugin runs again sooner only after a 401. */
const KEEP_MS = 60_000;

const REMOVED_PROVIDERS: Partial<Record<string, string>> = { gcp: 'gke-gcloud-auth-plugin', azure: 'kubelogin' };

export interface Credential {
  readonly authorization?: string;
  readonly cert?: string;
  readonly key?: string;
  readonly info: readonly CredentialInfo[];
}

interface CachedCredential {
  readonly credential: Credential;
  readonly since: number;
  readonly until: number;
  readonly fromPlugin: boolean;
}

/** The credential of one context. Callers share one plugin run, and its failure. */
export class Login {
  private cached: CachedCredential | undefined;
  private run: Promise<Credential> | undefined;
  private runFailed = false;

  constructor(
    private readonly context: Context,
    private readonly limits: Limits,
    private readonly signal: AbortSignal,
  ) {}

  async credential(): Promise<Credential> {
    if (this.run) return this.run;
    if (this.cached && Date.now() < this.cached.until) return this.cached.credential;
    const { cluster, user } = this.context;
    const credential = storedCredential(this.context);
    if (credential.info.length || !user.exec || cluster.url.protocol !== 'https:')
      return this.keep(credential, false, 0);
    return (this.run = this.runPlugin(user.exec));
  }

  /** Forgets a credential that the server refused. After repeated refusals, a plugin runs at most once a minute. */
  refused(credential: Credential, again: boolean): void {
    if (this.cached?.credential !== credential) return;
    if (!again || !this.cached.fromPlugin || Date.now() > this.cached.since + KEEP_MS) this.cached = undefined;
  }

  /** Lets a plugin that failed run again. A run under way is left to finish. */
  retry(forget: boolean): void {
    if (this.runFailed) this.run = undefined;
    this.runFailed = false;
    if (forget) this.cached = undefined;
  }

  private async runPlugin(exec: NonNullable<ContextUser['exec']>): Promise<Credential> {
    try {
      const { runPlugin } = await import('./credential-plugin');
      const status = await runPlugin(exec, this.context, this.limits, this.signal);
      const provenance = {
        location: `from the plugin ${exec.command ?? ''}`,
        renewal: "Log in again with the plugin's own tool, and check that it uses the account meant for this cluster.",
      };
      const credential = combine(
        bearer(status.token, provenance),
        clientCertificate(status.clientCertificateData, status.clientKeyData, provenance),
      );
      this.run = undefined;
      return this.keep(credential, true, Date.parse(status.expirationTimestamp ?? '') || Infinity);
    } catch (error) {
      this.runFailed = true;
      throw error;
    }
  }

  private keep(credential: Credential, fromPlugin: boolean, expires: number): Credential {
    const since = Date.now();
    this.cached = { credential, fromPlugin, since, until: Math.max(expires, since + KEEP_MS) };
    return credential;
  }
}

type Provenance = Pick<CredentialInfo, 'location' | 'renewal'>;

/** What the kubeconfig and its files hold, in kubectl's order of preference. */
function storedCredential({ cluster: { url }, user }: Context): Credential {
  const inAddress = basic(unescape(url.username), unescape(url.password), { location: "in the server's address" });
  if (url.protocol !== 'https:') return combine(inAddress);
  const provenance = { location: `of user "${user.name}"` };
  const cert = readPem('client-certificate', user.certData, user.certFile);
  const key = cert && readPem('client-key', user.keyData, user.keyFile);
  if (cert !== undefined && !isKeyPair(cert, key)) refuse(user, 'has no client-key that fits its client-certificate');
  return combine(
    inAddress ??
      storedToken(user, provenance) ??
      basic(user.username, user.password, provenance) ??
      providerToken(user),
    clientCertificate(cert, key, provenance),
  );
}

function storedToken({ token, tokenFile }: ContextUser, provenance: Provenance): Credential | undefined {
  try {
    if (tokenFile) return bearer(readNamedFile('token', tokenFile), { location: `in ${tokenFile}` });
  } catch (error) {
    if (!token || !(error instanceof ConnectionError)) throw error;
  }
  return bearer(token, provenance);
}

function providerToken(user: ContextUser): Credential | undefined {
  if (!user.authProvider) return undefined;
  const { name = '', config } = user.authProvider;
  if (name !== 'oidc') {
    const successor = `Replace it with ${REMOVED_PROVIDERS[name] ?? 'a credential plugin'}, under exec.`;
    refuse(user, `has the auth-provider "${name}", which kubectl no longer supports`, successor);
  }
  // The refresh token is not used: that can invalidate it, and keeping the new one would mean writing the kubeconfig.
  const renewal = 'Run any kubectl command, which renews the id-token in the kubeconfig.';
  const provenance = { location: `of user "${user.name}"`, renewal };
  return bearer(config?.['id-token'], provenance) ?? refuse(user, 'has no id-token yet', renewal);
}

function bearer(text: string | undefined, provenance: Provenance): Credential | undefined {
  const token = text?.trim();
  if (!token) return undefined;
  if (/\p{Cc}/u.test(token)) {
    throw new ConnectionError(
      invalidKubeconfig(`The token ${provenance.location}`, 'holds a line break or control character'),
    );
  }
  const { exp, sub } = parseObject(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()) ?? {};
  const expires = typeof exp === 'number' && new Date(exp * 1000).getTime() ? exp * 1000 : undefined;
  const subject = typeof sub === 'string' ? sub : undefined;
  return { authorization: `Bearer ${token}`, info: [{ kind: 'token', expires, subject, ...provenance }] };
}

function basic(
  username: string | undefined,
  password: string | undefined,
  provenance: Provenance,
): Credential | undefined {
  if (!username) return undefined;
  const pair = Buffer.from(`${username}:${password ?? ''}`).toString('base64');
  return { authorization: `Basic ${pair}`, info: [{ kind: 'password', ...provenance }] };
}

function clientCertificate(
  cert: string | undefined,
  key: string | undefined,
  provenance: Provenance,
): Credential | undefined {
  if (!cert) return undefined;
  return { cert, key, info: [{ kind: 'client certificate', ...readCertificate(cert), ...provenance }] };
}

function combine(header?: Credential, certificate?: Credential): Credential {
  return { ...header, ...certificate, info: [...(certificate?.info ?? []), ...(header?.info ?? [])] };
}

function refuse({ name }: ContextUser, fault: string, nextStep?: string): never {
  throw new ConnectionError(invalidKubeconfig(`The user "${name}"`, fault, nextStep));
}
