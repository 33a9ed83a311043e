import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { LanguageClient } from '../sandbox/language-client';
import { helmPrograms } from '../sandbox/programs';
import { writeChart } from './chart';
import { serverOptions, Typist } from './editing';
import { manifestsOf } from './manifests';
import { percentile, repeated, runTimed, timed } from './measure';
import { atMost, type Benchmark, laterBy, type Row } from './row';

const CHANGES = 15;
/** Long enough for the last rendering to have ended. */
const PAUSE_MS = 400;
const KEYSTROKES = 40;

export const rendering: Benchmark = async (plane, baseEnv) => {
  const { helm, kustomize } = await helmPrograms();
  const env = { ...baseEnv, PATH: [dirname(helm), dirname(kustomize), baseEnv.PATH].join(delimiter) };
  const options = serverOptions(plane, env);
  const chart = join(options.root, 'shop');
  writeChart(chart);

  /**
   * The file has a faulty value in a part that one line switches on and off. So the finding comes and goes by a
   * rendering alone, and not because its own line has changed.
   */
  async function verdicts(name: string, text: string, how: 'typed' | 'saved'): Promise<Row[]> {
    const path = join(chart, name);
    const uri = pathToFileURL(path).href;
    writeFileSync(path, text);
    const client = await LanguageClient.start(options);
    const shown = (count: number): Promise<unknown> => client.nextDiagnostics(uri, ({ length }) => length === count);
    await Promise.all([shown(1), client.open(uri, 'yaml', text)]);
    const change = async (next: string, findings: number): Promise<number> => {
      await sleep(PAUSE_MS);
      if (how === 'saved') writeFileSync(path, next);
      return timed(() => Promise.all([shown(findings), client.change(uri, next)]));
    };
    const samples = await repeated(CHANGES, async (round) => {
      // A typed text never equals the saved one.
      const on = `${text}# ${round}\n`;
      const [clean, faulty] = [await change(on.replace('enabled: true', 'enabled: false'), 0), await change(on, 1)];
      await sleep(PAUSE_MS);
      return { clean, faulty, helm: (await runTimed(helm, ['template', chart, '-f', path], env, /kind: Service/)).ms };
    });
    await client.stop();
    const median = (figure: keyof (typeof samples)[number]): number =>
      percentile(
        samples.map((sample) => sample[figure]),
        50,
      );
    return [
      laterBy(`a ${how} change in ${name} to its verdict`, median('clean'), median('helm'), '`helm template`', 150),
      atMost('the same, with a finding to place', median('faulty'), median('helm'), '`helm template`', 3),
    ];
  }

  async function keystroke(render: boolean): Promise<number> {
    const path = join(options.root, 'edited.yaml');
    writeFileSync(join(options.root, 'kustomization.yaml'), 'resources: [edited.yaml]\n');
    writeFileSync(path, manifestsOf(1200));
    const client = await LanguageClient.start({ ...options, settings: { kubeTriage: { render } } });
    const typist = await Typist.open(client, path, manifestsOf(1200));
    const times = await repeated(KEYSTROKES, () => sleep(100).then(() => timed(() => typist.type())));
    await client.stop();
    return percentile(times, 50);
  }

  const override = 'part0:\n  enabled: true\n  env:\n    - {name: PORT, value: 8080}\n';
  const rows = [
    ...(await verdicts('values-prod.yaml', override, 'typed')),
    ...(await verdicts('values-prod.yaml', override, 'saved')),
  ];
  rmSync(join(chart, 'values-prod.yaml'));
  const defaults = readFileSync(join(chart, 'values.yaml'), 'utf8').replace('128Mi', '128MB');
  return [
    ...rows,
    ...(await verdicts('values.yaml', defaults, 'typed')),
    atMost(
      'edit to diagnostics, 1,200 lines under a kustomization',
      await keystroke(true),
      await keystroke(false),
      'not rendered',
      1.5,
    ),
  ];
};
