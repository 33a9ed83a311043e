import { firstOfEach } from '../../../model/group-by';
import type { Location } from '../../../model/origin';
import { nodesAlong } from '../../../yaml/tree';
import type { Chart, ChartFiles } from '../chart/chart';
import { valueReadsIn } from '../chart/value-reads';
import { startsWith, type ValuePath, type ValuesLayer } from '../chart/values';

/** Where templates read the value or a part of it. Failing that, where they read the nearest map or list around it. */
export function readersOf({ charts }: ChartFiles, path: ValuePath): Location[] {
  const reads = charts.flatMap((chart) =>
    chart.templates
      .filter(({ from }) => from !== 'packaged')
      .flatMap((file) =>
        valueReadsIn(file.text).flatMap((read) => pathsOf(chart, read.path).map((full) => ({ file, read, full }))),
      ),
  );
  const direct = reads.filter(({ full }) => startsWith(full, path));
  const around = reads.filter(({ read, full }) => read.path.length > 0 && !read.isCondition && startsWith(path, full));
  const nearest = Math.max(...around.map(({ full }) => full.length));
  const found = direct.length > 0 ? direct : around.filter(({ full }) => full.length === nearest);
  return distinct(found.map(({ file, read }) => file.locationOf(read)));
}

/** The `.Values.a.b` at the offset, as far as the key that the offset is in. */
export function valueReadAt(text: string, offset: number): readonly string[] | undefined {
  const read = valueReadsIn(text).find(({ start, end }) => start <= offset && offset <= end);
  if (!read) return undefined;
  const later = text.slice(offset + 1, read.end).match(/\.\w+/g)?.length ?? 0;
  // On `.Values` itself, the whole path counts.
  return later < read.path.length ? read.path.slice(0, read.path.length - later) : read.path;
}

/** The keys that set what this template reads or, where no layer has the key, the nearest map that would hold it. */
export function settersOf(
  { charts }: ChartFiles,
  layers: readonly ValuesLayer[],
  { uri, path }: { readonly uri: string; readonly path: readonly string[] },
): Location[] {
  const paths = charts
    .filter(({ templates }) => templates.some((file) => file.uri === uri))
    .flatMap((chart) => pathsOf(chart, path));
  const found = layers.flatMap(({ root, mount, origin }) =>
    paths.flatMap((full) => {
      const own = full.slice(mount.length);
      const depth = startsWith(full, mount) ? nodesAlong(root, own).length : 0;
      const missing = own.length - depth;
      return origin && missing < path.length && depth > 0
        ? { missing, location: origin.locate(own.slice(0, depth), 'key') }
        : [];
    }),
  );
  const least = Math.min(...found.map(({ missing }) => missing));
  return distinct(found.filter(({ missing }) => missing === least).map(({ location }) => location));
}

/** Where the top chart's values hold what a template of this chart reads. */
function pathsOf({ mount, isLibrary }: Chart, read: readonly string[]): ValuePath[] {
  // A library's templates are handed the values of the chart that includes them.
  const own = isLibrary ? mount.slice(0, -1) : mount;
  const above = read[0] === 'global' ? own.map((_, length) => own.slice(0, length)) : [];
  return [own, ...above].map((prefix) => [...prefix, ...read]);
}

function distinct(locations: readonly Location[]): Location[] {
  return firstOfEach(locations, (location) => JSON.stringify(location));
}
