// A program's flags and environment, as its pod template gives them.
import type { V1Container, V1EnvVar, V1PodTemplateSpec } from '@kubernetes/client-node';
import type { Wire } from '../../../model/wire';

/** The value is undefined where it comes from a Secret, or from a ConfigMap that was not read. */
export type Setting = readonly [name: string, value: string | undefined];

/** The data of each, by its name. */
export type ConfigMaps = ReadonlyMap<string, Readonly<Record<string, string>>>;

type Template = Wire<V1PodTemplateSpec>;

/** The ConfigMaps that may hold a setting about namespaces. */
export function configMapsOf({ spec }: Template): string[] {
  const references = (spec?.containers ?? []).flatMap(({ env = [], envFrom = [] }) => [
    ...envFrom.map(({ configMapRef }) => configMapRef),
    ...env.filter(({ name }) => /namespace/i.test(name)).map(({ valueFrom }) => valueFrom?.configMapKeyRef),
  ]);
  return [...new Set(references.flatMap((reference) => reference?.name ?? []))];
}

export function settingsOf(namespace: string, { metadata, spec }: Template, configMaps: ConfigMaps): Setting[] {
  const valueOf = ({ value = '', valueFrom }: Wire<V1EnvVar>): string | undefined => {
    if (!valueFrom) return value;
    const { configMapKeyRef, fieldRef } = valueFrom;
    if (configMapKeyRef) return configMaps.get(configMapKeyRef.name ?? '')?.[configMapKeyRef.key];
    const annotation = /^metadata\.annotations\['(.+)'\]$/.exec(fieldRef?.fieldPath ?? '')?.[1];
    return fieldRef?.fieldPath === 'metadata.namespace' ? namespace : annotation && metadata?.annotations?.[annotation];
  };
  const ofContainer = ({ env = [], envFrom = [], command = [], args = [] }: Wire<V1Container>): Setting[] => {
    const variables = new Map<string, string | undefined>();
    const expand = (text: string): string =>
      text.replace(/\$\((\w+)\)/g, (reference, name: string) => variables.get(name) ?? reference);
    for (const { configMapRef, prefix = '' } of envFrom) {
      const data = configMaps.get(configMapRef?.name ?? '') ?? {};
      for (const [key, value] of Object.entries(data)) variables.set(prefix + key, value);
    }
    for (const variable of env) {
      const value = valueOf(variable);
      variables.set(variable.name, value && expand(value));
    }
    return [...flagsIn([...command, ...args].map(expand)), ...variables];
  };
  return (spec?.containers ?? []).flatMap(ofContainer);
}

/** `pattern` is matched against the name in lower case, without its punctuation, so it serves flags and variables. */
export function settingsNamed(settings: readonly Setting[], pattern: RegExp): Setting[] {
  return settings.filter(([name]) => pattern.test(name.toLowerCase().replace(/[^a-z]/g, '')));
}

function flagsIn(words: readonly string[]): Setting[] {
  return words.flatMap((word, at): Setting[] => {
    const [, name, value] = /^(--?[a-zA-Z][\w.-]{0,80})(?:=(.*))?$/s.exec(word) ?? [];
    const next = words[at + 1];
    return name ? [[name, value ?? (next === undefined || next.startsWith('-') ? 'true' : next)]] : [];
  });
}
