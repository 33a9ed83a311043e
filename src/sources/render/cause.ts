import { type Change, type Expression, ValueAt } from '../../model/change';
import type { FileEdit, Location, Origin, Part } from '../../model/origin';
import type { Path } from '../../yaml/tree';
import type { TextOrigin } from '../plain/text-origin';

/** The place in the user's files that a part of a rendered object comes from. */
export interface Cause {
  readonly location: Location;
  /** The template line that prints it, where the cause is a value. */
  readonly template?: Location;
  /** What the renderer did to it on the way, as a sentence. */
  readonly note?: string;
  /** Why a real deployment may not have the problem, as a sentence. */
  readonly doubt?: string;
  readonly spelling?: string | Expression;
  /** Takes changes at paths of the rendered object. Absent where nothing there can be edited. */
  readonly edit?: (changes: readonly Change[]) => FileEdit[] | undefined;
}

/** The origin of what a renderer printed. */
export class RenderedOrigin implements Origin {
  constructor(private readonly causeOf: (path: Path, on?: Part) => Cause) {}

  locate(path: Path, on?: Part): Location {
    return this.causeOf(path, on).location;
  }

  edit(changes: readonly Change[]): FileEdit[] | undefined {
    const [first] = changes;
    return first ? this.causeOf(first.path).edit?.(changes) : [];
  }

  spellingAt(path: Path): string | Expression | undefined {
    return this.causeOf(path).spelling;
  }
}

/** Makes changes to a rendered object in the text that it comes from. `pathIn` leads from the one to the other. */
export function editThrough(
  origin: TextOrigin,
  changes: readonly Change[],
  pathIn: (rendered: Path) => Path | undefined,
): FileEdit[] | undefined {
  const lost: Path[] = [];
  const led = (path: Path): Path => {
    const found = pathIn(path);
    if (!found) lost.push(path);
    return found ?? path;
  };
  const ledValue = (value: unknown): unknown => {
    if (value instanceof ValueAt) return new ValueAt(led(value.path), value.how);
    if (Array.isArray(value)) return value.map(ledValue);
    if (typeof value !== 'object' || value?.constructor !== Object) return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, ledValue(field)]));
  };
  const inText = changes.map((change): Change => {
    const path = led(change.path);
    if (change.op === 'set') return { ...change, path, value: ledValue(change.value) };
    return change.op === 'append' ? { ...change, path, values: change.values.map(ledValue) } : { ...change, path };
  });
  return lost.length === 0 ? origin.edit(inText) : undefined;
}
