import { desktopCode } from '../../scripts/sandbox/editor';
import {
  chromiumProgram,
  clientPrograms,
  codeServerProgram,
  helmPrograms,
  kubernetesPrograms,
  MissingPrograms,
  pipelinePrograms,
} from '../../scripts/sandbox/programs';
import { OLD_VERSIONS, TESTED_RELEASES } from './servers/versions';

const CLUSTER = { cluster: () => kubernetesPrograms() };
const NEEDS = {
  cluster: {
    ...CLUSTER,
    helm: helmPrograms,
    pipelines: pipelinePrograms,
    clients: clientPrograms,
    'old clusters': findOldVersions,
  },
  editor: { ...CLUSTER, editor: () => desktopCode() ?? findBrowserEditor(), 'browser editor': findBrowserEditor },
};

async function findBrowserEditor() {
  chromiumProgram();
  await codeServerProgram();
}

async function findOldVersions() {
  for (const version of [...OLD_VERSIONS, ...TESTED_RELEASES]) await kubernetesPrograms(version);
}

/** Installs what a project's suites need before any of them starts, and tells them what could not be had. */
export default async function findPrograms(project) {
  const missing = {};
  for (const [need, find] of Object.entries(NEEDS[project.name])) {
    try {
      await find();
    } catch (error) {
      if (process.env.CI || !(error instanceof MissingPrograms)) throw error;
      missing[need] = error.message;
    }
  }
  project.provide('missing', Object.keys(missing));
  return () => {
    for (const [need, advice] of Object.entries(missing)) {
      console.error(`\n!!! SKIPPED: the ${project.name} suites that need "${need}".\n!!! ${advice}`);
    }
  };
}
