import { existsSync } from 'node:fs';
import { assertExpected } from '../../model/errors';
import { idOf } from '../../model/id';
import { pathOf } from '../files/disk-files';
import { readTextFile, reasonOf, stampOf } from '../files/text-file';
import { foldersAbove, relativeName } from '../files/uris';
import { Project } from './project';
import { SETTINGS_FILE } from './settings-file';

interface Folder {
  readonly stamp: string;
  /** The one that stands in this very folder. */
  readonly project?: Project;
  readonly isRepository: boolean;
}

/**
 * The settings files above the user's files, as they are saved. They are read synchronously, because they decide which
 * target a file is first checked against.
 */
export class Projects {
  private readonly folders = new Map<string, Folder>();
  /** By a file's folder: the projects at and above it, nearest first. */
  private readonly chains = new Map<string, Project[]>();

  /** `roots` gives the folders of the workspace. Text that is no file gets the settings of the first. */
  constructor(private readonly roots: () => readonly string[]) {}

  /** Those that have been read. */
  get known(): Project[] {
    return [...this.folders.values()].flatMap(({ project }) => project ?? []);
  }

  /** The nearest. */
  of(uri: string): Project | undefined {
    return this.above(uri)[0];
  }

  /** What a project excludes stays so, even if it has settings of its own. */
  isExcluded(uri: string): boolean {
    return this.above(uri).some((project) => project.isExcluded(uri));
  }

  /** The folder that a file's path starts at in an id, in a baseline and in SARIF, wherever a command is run. */
  rootOf(uri: string): string {
    const above = this.foldersOf(uri);
    const roots = this.roots().map((root) => root.replace(/\/$/, ''));
    const repository = above.find((folder) => this.read(folder).isRepository);
    return repository ?? this.of(uri)?.folder ?? above.find((folder) => roots.includes(folder)) ?? 'file://';
  }

  /** From `rootOf`. */
  pathOf(uri: string): string {
    return uri.startsWith('file:') ? relativeName(uri, [this.rootOf(uri)]) : '-';
  }

  /** A finding's own id holds only within its file. This one is for a report or a baseline. */
  idOf(uri: string, findingId: string): string {
    return idOf(this.pathOf(uri), findingId);
  }

  /** Forgets the settings files that have changed, and gives their URIs. New ones are looked for only in `folders`. */
  reload(folders: Iterable<string> = this.folders.keys()): string[] {
    const changed = [...folders].filter((folder) => {
      const known = this.folders.get(folder);
      return (
        known && (known.project?.fault ? !isSameFault(known, readFolder(folder)) : known.stamp !== stampIn(folder))
      );
    });
    for (const folder of changed) this.folders.delete(folder);
    if (changed.length > 0) this.chains.clear();
    return changed.map((folder) => `${folder}/${SETTINGS_FILE}`);
  }

  private above(uri: string): Project[] {
    const own = uri.startsWith('file:') ? uri.slice(0, uri.lastIndexOf('/')) : (this.foldersOf(uri)[0] ?? '');
    const chain = this.chains.get(own) ?? this.foldersOf(uri).flatMap((folder) => this.read(folder).project ?? []);
    this.chains.set(own, chain);
    return chain;
  }

  private foldersOf(uri: string): string[] {
    const file = uri.startsWith('file:') ? uri : `${this.roots()[0]?.replace(/\/$/, '') ?? ''}/-`;
    return file.startsWith('file:') ? foldersAbove(file) : [];
  }

  private read(folder: string): Folder {
    const known = this.folders.get(folder) ?? readFolder(folder);
    this.folders.set(folder, known);
    return known;
  }
}

function readFolder(folder: string): Folder {
  const uri = `${folder}/${SETTINGS_FILE}`;
  const found = { stamp: stampIn(folder), isRepository: isRepository(folder) };
  if (!found.stamp) return found;
  try {
    return { ...found, project: Project.parse(uri, readTextFile(pathOf(uri)).text) };
  } catch (error) {
    assertExpected(error);
    return { ...found, project: Project.unusable({ uri, message: `It cannot be read: ${reasonOf(error)}.` }) };
  }
}

/** A submodule is part of the repository around it, unless it has settings of its own. */
function isRepository(folder: string): boolean {
  const path = pathOf(`${folder}/.git`);
  if (!existsSync(path)) return false;
  try {
    return !/^gitdir: .*\/modules\//.test(readTextFile(path).text) || stampIn(folder) !== '';
  } catch (error) {
    // It is a folder, as in any plain clone.
    assertExpected(error);
    return true;
  }
}

function stampIn(folder: string): string {
  return stampOf(pathOf(`${folder}/${SETTINGS_FILE}`));
}

/** Another file can mend a fault, as a chart does that was missing. */
function isSameFault(a: Folder, b: Folder): boolean {
  return a.stamp === b.stamp && a.project?.fault?.message === b.project?.fault?.message;
}
