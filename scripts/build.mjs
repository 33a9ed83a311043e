import { build } from 'esbuild';

const ENTRIES = { cli: 'src/cli/main.ts', server: 'src/server/main.ts', extension: 'src/extension.ts' };

// Names given as arguments narrow the build.
const wanted = process.argv.slice(2);
await build({
  entryPoints: Object.fromEntries(Object.entries(ENTRIES).filter(([name]) => !wanted.length || wanted.includes(name))),
  outdir: process.env.KUBE_TRIAGE_DIST ?? 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20',
  // The `main` of several packages is a UMD build, whose `require` calls cannot be bundled.
  mainFields: ['module', 'main'],
  external: ['vscode'],
  minifyWhitespace: true,
  minifySyntax: true,
  sourcemap: 'linked',
  logLevel: 'warning',
});
