const LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;
const WORD = /^[a-z0-9](?:[-\w.]*[a-z0-9])?$/i;

export const isDnsLabel = (text: string): boolean => text.length <= 63 && LABEL.test(text);
export const isLetterLabel = (text: string): boolean => isDnsLabel(text) && /^[a-z]/.test(text);
export const isSubdomain = (text: string): boolean =>
  text.length <= 253 && text.split('.').every((part) => LABEL.test(part));
export const isLabelValue = (text: string): boolean => text.length <= 63 && WORD.test(text);

export function isQualifiedName(text: string): boolean {
  const slash = text.indexOf('/');
  return isLabelValue(text.slice(slash + 1)) && (slash < 0 || isSubdomain(text.slice(0, slash)));
}
