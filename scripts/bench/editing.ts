import { mkdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { Diagnostic, Range } from 'vscode-languageserver-protocol';
import type { ControlPlane } from '../sandbox/control-plane';
import { type ClientOptions, LanguageClient } from '../sandbox/language-client';
import { SERVER } from '../sandbox/project';
import { definitionOf, manifestsOf } from './manifests';
import { memoryOf, percentile, PROBED, repeated, timed } from './measure';
import { PEER, PEER_ARGS, peerSettings } from './peer';
import { atMost, type Benchmark, megabytes, type Row, sooner } from './row';

const EDITS = 40;
const STARTS = 15;
/** A quick typist's pause, in which a server may tidy up. */
const BETWEEN_KEYS_MS = 100;
const BURST = 30;

const seesSlip = (diagnostics: Diagnostic[]): boolean =>
  diagnostics.some(({ message }) => JSON.stringify(message).includes('metadataX'));

export function serverOptions(plane: ControlPlane, env: NodeJS.ProcessEnv): ClientOptions {
  const root = plane.path('workspace');
  mkdirSync(root, { recursive: true });
  return { args: [...PROBED, SERVER, '--stdio'], root, env };
}

/** An open file in which one key, halfway down, is misspelt and put right in turn. */
export class Typist {
  private slipped = true;

  private constructor(
    private readonly client: LanguageClient,
    private readonly uri: string,
    private readonly line: number,
  ) {}

  /** Resolves once the server has found the slip. */
  static async open(client: LanguageClient, path: string, text: string): Promise<Typist> {
    const lines = text.split('\n');
    const line = lines.lastIndexOf('metadata:', lines.length >> 1);
    const uri = pathToFileURL(path).href;
    await Promise.all([
      client.nextDiagnostics(uri, seesSlip),
      client.open(uri, 'yaml', lines.with(line, 'metadataX:').join('\n')),
    ]);
    return new Typist(client, uri, line);
  }

  /** Resolves when the diagnostics agree with the last of these keystrokes. */
  async type(keystrokes = 1): Promise<void> {
    const lineStart = { line: this.line, character: 0 };
    const commentEnd: Range = { start: { ...lineStart, character: 1000 }, end: { ...lineStart, character: 1000 } };
    for (let count = 1; count < keystrokes; count++) void this.client.change(this.uri, ' ', commentEnd);
    const key: Range = { start: lineStart, end: { ...lineStart, character: this.slipped ? 9 : 8 } };
    const slipped = (this.slipped = !this.slipped);
    await Promise.all([
      this.client.nextDiagnostics(this.uri, (diagnostics) => seesSlip(diagnostics) === slipped),
      this.client.change(this.uri, slipped ? 'metadataX' : 'metadata', key),
    ]);
  }
}

export const editing: Benchmark = async (plane, env) => {
  const ours = serverOptions(plane, env);
  const theirs = { ...ours, args: [...PROBED, ...PEER_ARGS], settings: await peerSettings(plane) };
  const path = `${ours.root}/edited.yaml`;

  async function latencies(options: ClientOptions, text: string): Promise<{ single: number[]; burst: number }> {
    const client = await LanguageClient.start(options);
    const typist = await Typist.open(client, path, text);
    const pauseThen = (keystrokes: number) => () =>
      sleep(BETWEEN_KEYS_MS).then(() => timed(() => typist.type(keystrokes)));
    const [single, bursts] = [await repeated(EDITS, pauseThen(1)), await repeated(3, pauseThen(BURST))];
    await client.stop();
    return { single, burst: percentile(bursts, 50) };
  }

  async function start(options: ClientOptions): Promise<{ ms: number; peak: number }> {
    const began = performance.now();
    const client = await LanguageClient.start(options);
    await Typist.open(client, path, manifestsOf(60));
    const ms = performance.now() - began;
    await sleep(1000);
    const { peak } = await memoryOf(client.process, env);
    await client.stop();
    return { ms, peak };
  }

  const rows: Row[] = [];
  const compare = async (name: string, text: string, times: number): Promise<{ median: number; burst: number }> => {
    const [our, their] = [await latencies(ours, text), await latencies(theirs, text)];
    for (const [label, percent] of [
      ['median', 50],
      ['p95', 95],
    ] as const) {
      rows.push(
        sooner(
          `edit to diagnostics, ${name}, ${label}`,
          percentile(our.single, percent),
          percentile(their.single, percent),
          PEER,
          times,
        ),
      );
    }
    return { median: percentile(our.single, 50), burst: our.burst };
  };
  await compare('60 lines', manifestsOf(60), 5);
  const medium = await compare('1,200 lines', manifestsOf(1200), 10);
  const large = await compare('12,000 lines', manifestsOf(12_000), 30);
  rows.push(atMost('edit to diagnostics, 12,000 lines, median', large.median, medium.median, '1,200 lines', 3));
  const definition = await compare('one 10,000-line CRD', definitionOf(10_000), 10);
  rows.push(atMost(`${BURST} edits at once in that CRD`, definition.burst, definition.median, 'one edit', 3));

  const starts = await repeated(STARTS, async () => [await start(ours), await start(theirs)] as const);
  const median = (server: 0 | 1, figure: 'ms' | 'peak'): number =>
    percentile(
      starts.map((pair) => pair[server][figure]),
      50,
    );
  return [
    ...rows,
    { ...sooner('start to first diagnostics, cache warm', median(0, 'ms'), median(1, 'ms'), PEER, 0), target: 'none' },
    atMost('peak memory a second later', median(0, 'peak'), median(1, 'peak'), PEER, 1, megabytes),
  ];
};
