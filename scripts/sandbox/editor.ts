import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { end, freePort, launch, waitFor } from './processes';
import { codeServerProgram } from './programs';

const QUIET = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'telemetry.telemetryLevel': 'off',
  'git.enabled': false,
  'remote.autoForwardPorts': false,
  // On by default in a browser, where it would hide that a fix leaves its file unsaved.
  'files.autoSave': 'off',
};

export interface DesktopCode {
  readonly command: string;
  readonly electron: string;
}

export interface EditorOptions {
  /** Holds the editor's own settings and extensions, so the user's are left alone. */
  readonly profile: string;
  readonly vsix: string;
  readonly env: NodeJS.ProcessEnv;
  readonly settings?: object;
  /** Asks whether to trust the folder, as for a user. */
  readonly workspaceTrust?: boolean;
}

export interface CodeServer {
  readonly port: number;
  urlOf(folder: string): string;
  stop(): Promise<void>;
}

/** The `code` of a remote window has no Electron beside it, and does not count. */
export function desktopCode(): DesktopCode | undefined {
  const command = which.sync('code', { nothrow: true });
  if (!command) return undefined;
  const bin = dirname(realpathSync(command));
  const places = ['../code', '../Code.exe', '../../../MacOS/Code', '../../../MacOS/Electron'];
  const electron = places.map((place) => resolve(bin, place)).find((path) => existsSync(path));
  return electron ? { command, electron } : undefined;
}

/** Installs the extension from its file into a new profile, and returns the flags that start an editor on it. */
export async function prepareProfile(
  command: string,
  options: EditorOptions,
  extraFlags: readonly string[] = [],
): Promise<string[]> {
  const { profile, vsix, env, settings, workspaceTrust } = options;
  mkdirSync(join(profile, 'User'), { recursive: true });
  writeFileSync(join(profile, 'User', 'settings.json'), JSON.stringify({ ...QUIET, ...settings }));
  const flags = [...extraFlags, `--user-data-dir=${profile}`, `--extensions-dir=${join(profile, 'extensions')}`];
  await promisify(execFile)(command, [...flags, '--install-extension', vsix], { env });
  return workspaceTrust ? flags : [...flags, '--disable-workspace-trust'];
}

export async function startCodeServer(options: EditorOptions): Promise<CodeServer> {
  const command = await codeServerProgram();
  const env = {
    ...options.env,
    // code-server runs the first `node` that it finds, and needs the one installed beside it.
    PATH: [dirname(command), options.env.PATH].join(delimiter),
    // Without this, extensions get the PATH of a login shell, which lacks the helm that was put on this one.
    VSCODE_CLI: '1',
    EXTENSIONS_GALLERY: '{}',
    // Inside VS Code's terminal, this variable would send the command to that window instead.
    VSCODE_IPC_HOOK_CLI: undefined,
  };
  const flags = await prepareProfile(command, { ...options, env }, [
    `--config=${join(options.profile, 'config.yaml')}`,
  ]);
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const serving = ['--auth=none', `--bind-addr=127.0.0.1:${port}`, '--disable-telemetry', '--disable-update-check'];
  const child = launch(command, [...flags, ...serving], join(options.profile, 'code-server.log'), { env, group: true });
  await waitFor('code-server', async () => (await fetch(`${origin}/healthz`)).ok);
  return {
    port,
    urlOf: (folder) => `${origin}/?folder=${encodeURIComponent(folder)}`,
    stop: () => end(child),
  };
}
