import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import type { ControlPlane } from '../../../scripts/sandbox/control-plane';
import type { ConnectionOptions } from '../../../src/cluster/client/connection';
import { open } from './connections';

export const REVIEWS = '/apis/authentication.k8s.io/v1/selfsubjectreviews';

export const envOf = ({ env }: ConnectionOptions) => ({ PATH: process.env.PATH, HOME: process.env.HOME, ...env });

/** Asks the server who the user is, through real kubectl and through a Connection with the same options. */
export function besideKubectl(plane: () => ControlPlane) {
  const cluster = (more = {}) => ({
    server: plane().server,
    'certificate-authority': plane().certificateFile,
    ...more,
  });
  const admin = () => ({ token: plane().token });

  async function kubectl(options: ConnectionOptions, ...args: string[]) {
    const flags = (['kubeconfig', 'context'] as const).flatMap((flag) =>
      options[flag] ? `--${flag}=${options[flag]}` : [],
    );
    const run = promisify(execFile)(plane().programs.kubectl, [...flags, ...args], { env: envOf(options) });
    run.child.stdin!.end();
    return (await run).stdout;
  }

  const kubectlsUser = async (options: ConnectionOptions) =>
    JSON.parse(await kubectl(options, 'auth', 'whoami', '-o', 'json')).status.userInfo;

  async function ourUser(options: ConnectionOptions) {
    const { text } = await open({ ...options, env: envOf(options) }).request(REVIEWS, { method: 'POST', body: {} });
    return JSON.parse(text).status.userInfo;
  }

  async function expectBothToBe(username: string, options: ConnectionOptions) {
    const theirs = await kubectlsUser(options);
    expect(theirs.username).toBe(username);
    expect(await ourUser(options)).toEqual(theirs);
    expect(open({ ...options, env: envOf(options) }).settings.kubectlRefusals).toEqual([]);
  }

  return { cluster, admin, kubectl, kubectlsUser, ourUser, expectBothToBe };
}
