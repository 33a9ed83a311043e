import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, transform } from 'esbuild';

const outdir = process.env.KUBE_TRIAGE_DIST ?? 'dist';

// Bundled in memory, because Node 20 cannot import TypeScript.
const check = await build({ entryPoints: ['scripts/log-classes/check.ts'], bundle: true, format: 'esm', write: false });
const { faultsOf } = await import(
  `data:text/javascript,${encodeURIComponent(check.outputFiles[0].text + '//# sourceURL=log-class-check')}`
);
const faults = faultsOf();
if (faults.length > 0) {
  console.error(
    ['Mend these log classes, as src/diagnostics/logs/matching/log-class.ts describes:', ...faults].join('\n  '),
  );
  process.exit(1);
}

// esbuild does not split at a `require`, so this one is pointed at an entry point of its own.
const lateRe2 = {
  name: 'late-re2js',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^re2js$/ }, ({ kind }) =>
      kind === 'require-call' ? { path: './re2js.cjs', external: true } : null,
    ),
};

// Split at each `import()`, so that a process compiles only what it runs, and the server and the command share one core.
const { metafile, outputFiles } = await build({
  entryPoints: { cli: 'src/cli/main.ts', server: 'src/server/main.ts', extension: 'src/extension.ts', re2js: 're2js' },
  outdir,
  outExtension: { '.js': '.cjs' },
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // The `main` of several packages is a UMD build, whose `require` calls cannot be bundled.
  mainFields: ['module', 'main'],
  // The Node build of `yaml` reads process.env for every token, which costs a fifth of all parsing.
  alias: { yaml: './node_modules/yaml/browser/index.js' },
  external: ['vscode'],
  plugins: [lateRe2],
  sourcemap: 'inline',
  metafile: true,
  write: false,
  logLevel: 'warning',
});

// esbuild splits only ES modules. VS Code needs CommonJS, and Node starts it sooner.
const COMMON_JS = {
  format: 'cjs',
  platform: 'node',
  supported: { 'dynamic-import': false },
  minify: true,
  sourcemap: true,
};
const converted = await Promise.all(
  outputFiles.map(async ({ path, text }) => ({ path, ...(await transform(text, COMMON_JS)) })),
);
mkdirSync(outdir, { recursive: true });
for (const name of readdirSync(outdir)) if (/\.cjs(\.map)?$/.test(name)) rmSync(join(outdir, name));
for (const { path, code, map } of converted) {
  writeFileSync(path, `${code}//# sourceMappingURL=${basename(path)}.map\n`, {
    mode: code.startsWith('#!') ? 0o755 : 0o644,
  });
  writeFileSync(`${path}.map`, map);
}

// The bundles hold other people's code, whose licences ask that their text travels with it.
const folders = Object.keys(metafile.inputs).flatMap(
  (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
);
const notices = [...new Set(folders)].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [
    `${name} ${version} (${license})`,
    ...texts.map((file) => readFileSync(join(folder, file), 'utf8').trim()),
  ].join('\n\n');
});
writeFileSync(join(outdir, 'THIRD-PARTY-NOTICES.txt'), `${notices.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
