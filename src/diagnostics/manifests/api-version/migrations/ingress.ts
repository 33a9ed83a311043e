import { nodeAt, type YamlMap } from '../../../../yaml/tree';
import { mapAt, mapsAt, type Migrate, type Migration } from './migration';

export const migrateIngress: Migrate = (root, migration) => {
  const spec = mapAt(root, 'spec');
  if (!spec) return;
  migration.rename(spec, 'backend', 'defaultBackend');
  migrateBackend(mapAt(spec, 'backend'), migration);

  for (const path of mapsAt(spec, 'rules').flatMap((rule) => mapsAt(rule, 'http', 'paths'))) {
    migrateBackend(mapAt(path, 'backend'), migration);
    migration.addAbove(path, 'backend');
    // A patch replaces the list of rules whole, so its paths need a type too.
    if (!nodeAt(path, 'pathType')) migration.set(path, 'pathType', 'ImplementationSpecific');
  }
};

function migrateBackend(backend: YamlMap | undefined, migration: Migration): void {
  if (!backend) return;
  const [name, port] = [migration.move(backend, 'serviceName'), portOf(backend, migration)];
  if (name ?? port) migration.set(backend, 'service', { name, port });
}

function portOf(backend: YamlMap, migration: Migration): object | undefined {
  const port = nodeAt(backend, 'servicePort');
  if (!port) return undefined;
  let isName: boolean;
  if (port.type === 'unknown') {
    isName = /name/i.test(port.source);
    migration.guess(`servicePort is taken for a ${isName ? 'name' : 'number'}`);
  } else {
    const written = port.type === 'scalar' ? port.value : undefined;
    isName = typeof written === 'string' && !/^\d+$/.test(written);
    if (!isName && typeof written === 'string') migration.set(backend, 'servicePort', Number(written));
  }
  return { [isName ? 'name' : 'number']: migration.move(backend, 'servicePort') };
}
