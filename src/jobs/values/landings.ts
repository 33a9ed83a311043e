import { unknownIfExpected } from '../../model/errors';
import { idOf } from '../../model/id';
import { findLandings, type Landing } from '../../sources/helm/assist/landing';
import type { ValuePath } from '../../sources/helm/chart/values';
import { Helm } from '../../sources/helm/render/helm';
import { type Capabilities, uriOfValues } from '../../sources/render/rendering';
import type { ValuesText } from './values-text';

const MOST_KEPT = 200;

interface Probe {
  /** An id of the values that it was run with. Other values may turn on a template that these did not. */
  readonly values: string;
  readonly result: Promise<Landing[]>;
  /** Absent while it runs. */
  found?: readonly Landing[];
}

/** Where the chart prints the value at `path`, which is the one in question or a map or list around it. */
export interface Landed {
  readonly path: ValuePath;
  readonly landings: readonly Landing[];
}

/** Remembers where values land, until the chart's templates change. */
export class Landings {
  private readonly probes = new Map<string, Probe>();

  constructor(
    private readonly capabilities: () => Promise<Capabilities>,
    private readonly signal: AbortSignal,
  ) {}

  /** It runs helm, unless the value lies within one whose landing is known. */
  async of(text: ValuesText, path: ValuePath): Promise<Landed> {
    const { release, files, texts, origin, mount } = text;
    const chart = idOf(release.folder, ...files.charts.flatMap(({ templates }) => templates.map((file) => file.text)));
    // All the items of a list land alike.
    const keyOf = (steps: ValuePath): string =>
      idOf(
        chart,
        [...mount, ...steps].map((step) => (typeof step === 'number' ? 0 : step)),
      );
    for (let length = path.length; length > 0; length--) {
      const found = this.probes.get(keyOf(path.slice(0, length)))?.found;
      if (found?.length) return { path: path.slice(0, length), landings: found };
    }

    const named = await Promise.all(
      release.values.flatMap((one) => uriOfValues(one) ?? []).map((uri) => texts.read(uri)),
    );
    const sources = new Map([...files.texts, ...named.flatMap((file) => (file ? [[file.uri, file] as const] : []))]);
    const values = idOf([...files.charts.map(({ defaults }) => defaults), ...named].map((file) => file?.text));
    const run = async (): Promise<Landing[]> => {
      const helm = new Helm(release, files, sources, await this.capabilities());
      return findLandings(helm, { root: origin.root, mount, path }, this.signal);
    };
    const known = this.probes.get(keyOf(path));
    const probe = known && (known.values === values || !known.found) ? known : this.start(keyOf(path), values, run());
    return { path, landings: await probe.result };
  }

  private start(key: string, values: string, run: Promise<Landing[]>): Probe {
    // Without an answer from helm, nothing is known of the value. The file's own findings say why.
    const result = run.catch(unknownIfExpected).then((found = []) => (probe.found = found));
    const probe: Probe = { values, result };
    this.probes.set(key, probe);
    const [oldest = ''] = this.probes.keys();
    if (this.probes.size > MOST_KEPT) this.probes.delete(oldest);
    return probe;
  }
}
