// The JSON files that users keep in git. Each starts by saying what it is, and in which version of its format.
import { ExpectedError } from '../errors';
import { asObject, type JsonObject } from '../target/json';

export interface StoredFormat {
  readonly kubeTriage: 'snapshot' | 'baseline';
  readonly formatVersion: number;
  /** The command that writes such a file. */
  readonly command: string;
}

export interface StoredJson {
  /** All but the header. */
  readonly content: JsonObject;
  /** An error that names the file, and the line of the value at that path. */
  damaged(why: string, ...path: readonly (string | number)[]): Promise<ExpectedError>;
}

/** Undefined for any other text. */
export function storedKindOf(text: string): string | undefined {
  return /^\s{0,8}\{\s{0,16}"kubeTriage":\s?"(snapshot|baseline)"/.exec(text)?.[1];
}

/** Whether a later Kube Triage wrote it, so that to write it again would lose what this one cannot read. */
export function isNewerFormat({ formatVersion }: StoredFormat, text: string): boolean {
  return Number(/"formatVersion":\s?(\d{1,9})/.exec(text.slice(0, 200))?.[1]) > formatVersion;
}

/** What fits on a line takes one, so that a diff shows what changed. */
export async function formatStoredJson({ kubeTriage, formatVersion }: StoredFormat, content: object): Promise<string> {
  const { default: stringify } = await import('json-stringify-pretty-compact');
  const members = Object.entries({ kubeTriage, formatVersion, ...content }).flatMap(
    ([key, value]: [string, unknown]) =>
      value === undefined ? [] : `"${key}": ${stringify(value, { indent: 1, maxLength: 200 })}`,
  );
  return `{\n ${members.join(',\n').replaceAll('\n', '\n ')}\n}\n`;
}

/** Rejects with a message that starts with the file's name and a line. */
export async function parseStoredJson(format: StoredFormat, file: string, text: string): Promise<StoredJson> {
  const refusal = (offset: number, why: string): ExpectedError =>
    new ExpectedError(`${file}:${text.slice(0, offset).split('\n').length}: ${why}`);
  const damage = (why: string): string =>
    `this ${format.kubeTriage} is damaged: ${why}. Restore it, or write it again with ${format.command}.`;
  const offsetOf = async (path: readonly (string | number)[]): Promise<number> => {
    const { parseTree, findNodeAtLocation } = await import('jsonc-parser');
    const root = parseTree(text);
    return (root && findNodeAtLocation(root, [...path])?.offset) ?? 0;
  };

  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    const offset = await offsetOfSyntaxError(text);
    const isConflict = /^[ \t]*<{7}/.test(text.slice(offset, offset + 80));
    const why = isConflict
      ? 'it has a merge conflict'
      : text.slice(offset).trimEnd().includes('\n')
        ? 'it is not JSON'
        : 'it ends early';
    throw refusal(offset, damage(why));
  }
  const { kubeTriage, formatVersion, ...content } = asObject(json) ?? {};
  if (kubeTriage !== format.kubeTriage) {
    throw refusal(0, `this is not a ${format.kubeTriage}. Write one with ${format.command}.`);
  }
  if (formatVersion !== format.formatVersion) {
    const isNewer = typeof formatVersion === 'number' && formatVersion > format.formatVersion;
    const newer = `a newer Kube Triage wrote this ${format.kubeTriage}, in format ${String(formatVersion)}. This one reads format ${format.formatVersion}: update it.`;
    throw refusal(await offsetOf(['formatVersion']), isNewer ? newer : damage('it has no valid formatVersion'));
  }
  return { content, damaged: async (why, ...path) => refusal(await offsetOf(path), damage(why)) };
}

/** JSON.parse does not always say where it failed, and its message quotes the text. */
async function offsetOfSyntaxError(text: string): Promise<number> {
  const { visit } = await import('jsonc-parser');
  let first: number | undefined;
  try {
    visit(text, { onError: (_error, offset) => void (first ??= offset) }, { disallowComments: true });
  } catch (error) {
    // The parser recurses, so endless nesting overflows the stack.
    if (!(error instanceof RangeError)) throw error;
  }
  return first ?? 0;
}
