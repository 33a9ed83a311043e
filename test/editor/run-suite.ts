import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { desktopCode, type EditorOptions, prepareProfile, startCodeServer } from '../../scripts/sandbox/editor';
import { Workbench } from '../../scripts/sandbox/workbench';

/** Runs suite.ts on the installed extension: in desktop VS Code if there is one, else in code-server. */
export async function runSuite(folder: string, options: EditorOptions) {
  // VS Code runs tests only for an extension under development, so an empty one stands in.
  const host = join(options.profile, 'suite');
  const suite = join(host, 'suite.cjs');
  mkdirSync(host, { recursive: true });
  const manifest = {
    name: 'suite',
    publisher: 'test',
    version: '0.0.0',
    engines: { vscode: '*' },
    main: 'suite.cjs',
    extensionKind: ['workspace'],
  };
  writeFileSync(join(host, 'package.json'), JSON.stringify(manifest));
  await build({
    entryPoints: ['test/editor/suite.ts'],
    outfile: suite,
    bundle: true,
    platform: 'node',
    external: ['vscode'],
  });

  const desktop = desktopCode();
  if (desktop) {
    return runTests({
      vscodeExecutablePath: desktop.electron,
      extensionDevelopmentPath: host,
      extensionTestsPath: suite,
      extensionTestsEnv: options.env,
      launchArgs: [folder, ...(await prepareProfile(desktop.command, options))],
    }).catch(() => 1);
  }

  const server = await startCodeServer(options);
  const workbench = await Workbench.launch();
  try {
    const remote = `vscode-remote://127.0.0.1:${server.port}`;
    const payload = [
      ['extensionDevelopmentPath', remote + host],
      ['extensionTestsPath', remote + suite],
      ['skipWelcome', 'true'],
    ];
    let exit;
    const status = new Promise((resolve) => (exit = resolve));
    await workbench.page.exposeFunction(
      'codeAutomationLog',
      (level, args) => level === 'error' && console.error(...args),
    );
    await workbench.page.exposeFunction('codeAutomationExit', exit);
    await workbench.page.goto(`${server.urlOf(folder)}&payload=${encodeURIComponent(JSON.stringify(payload))}`);
    return await status;
  } finally {
    await workbench.close();
    await server.stop();
  }
}
