import { expect, test } from 'vitest';
import { isNearMiss, Spellings } from '../../../../src/diagnostics/installs/members/spellings';

test.each([
  ['db-logn', 'db-login'],
  ['db-loggin', 'db-login'],
  ['db-lgoin', 'db-login'],
  ['db-logim', 'db-login'],
  ['dblogin', 'db-login'],
  ['db_login', 'db-login'],
  ['api_token', 'API_TOKEN'],
  ['secrets', 'secret'],
])('%s is a slip for %s', (written, meant) => {
  expect(isNearMiss(written, meant)).toBe(true);
  expect(new Spellings(['other', meant]).near(written)).toEqual([meant]);
});

test.each([
  ['shard-1', 'shard-2'],
  ['redis2', 'redis'],
  ['pg-ro', 'pg-rw'],
  ['app-tls', 'api-tls'],
  ['zone-a', 'zone-b'],
  ['db', 'dc'],
  ['same', 'same'],
  ['frontend', 'backend'],
])('%s is another name than %s', (written, other) => {
  expect(isNearMiss(written, other)).toBe(false);
});
