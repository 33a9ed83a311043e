import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const ENTRIES = { cli: 'src/cli/main.ts', server: 'src/server/main.ts', extension: 'src/extension.ts' };

// Names given as arguments narrow the build.
const wanted = process.argv.slice(2);
const outdir = process.env.KUBE_TRIAGE_DIST ?? 'dist';
const { metafile } = await build({
  entryPoints: Object.fromEntries(Object.entries(ENTRIES).filter(([name]) => !wanted.length || wanted.includes(name))),
  outdir,
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20',
  // The `main` of several packages is a UMD build, whose `require` calls cannot be bundled.
  mainFields: ['module', 'main'],
  // The Node build of `yaml` reads process.env for every token, which costs a fifth of all parsing.
  alias: { yaml: './node_modules/yaml/browser/index.js' },
  external: ['vscode'],
  minify: true,
  sourcemap: 'linked',
  metafile: true,
  logLevel: 'warning',
});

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
