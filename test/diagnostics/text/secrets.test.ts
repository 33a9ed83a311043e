import { expect, test } from 'vitest';
import { maskSecrets } from '../../../src/diagnostics/text/secrets';

// Put together here, so that no scanner takes this file for a leak.
const JWT = ['{"alg":"none"}', '{"sub":"kim"}', 'signature']
  .map((part) => Buffer.from(part).toString('base64url'))
  .join('.');
const pem = (edge: string) => `-----${edge} RSA PRIVATE KEY-----`;

test.each([
  ['Authorization: Bearer opaque', 'Authorization: Bearer [masked]'],
  ['curl -H "authorization: Basic a2ltOmh1c2g=" x', 'curl -H "authorization: Basic [masked]" x'],
  ['sent Bearer 0a1b2c3d4e', 'sent Bearer [masked]'],
  [`got ${JWT}, expired`, 'got [masked], expired'],
  ['join with abcdef.0123456789abcdef.', 'join with [masked].'],
  [`key ${pem('BEGIN')}\nAAAA\n${pem('END')} read`, 'key [masked] read'],
  [`key ${pem('BEGIN')}\\nAAAA`, 'key [masked]'],
  [`client-key-data: ${Buffer.from(pem('BEGIN')).toString('base64')}`, 'client-key-data: [masked]'],
  [`id AKIA${'X'.repeat(16)} and ghp_${'x'.repeat(36)}`, 'id [masked] and [masked]'],
  ['{"user":"kim","password":"two \\"words\\"","n":1}', '{"user":"kim","password":"[masked]","n":1}'],
  ['msg="body {\\"api_key\\":\\"hush\\"} sent"', 'msg="body {\\"api_key\\":\\"[masked]\\"} sent"'],
  ["{'clientSecret': 'hush'}", "{'clientSecret': '[masked]'}"],
  ['DB_PASSWORD=hush token="a b" user=kim', 'DB_PASSWORD=[masked] token="[masked]" user=kim'],
  ['helm --password hush --wait', 'helm --password [masked] --wait'],
  ['password: hush', 'password: [masked]'],
  ['{User:kim Password:hush42 Port:1}', '{User:kim Password:[masked] Port:1}'],
  [
    'https://example.com/a?access_token=hush&sig=hush&page=2',
    'https://example.com/a?access_token=[masked]&sig=[masked]&page=2',
  ],
  ['postgres://kim:p@ss@db:5432/shop', 'postgres://[masked]@db:5432/shop'],
  ['X-Api-Key: hush, aws_secret_access_key = hush', 'X-Api-Key: [masked], aws_secret_access_key = [masked]'],
  ['Cookie: session=hush; id=hush', 'Cookie: session=[masked]'],
  ['{"auth":"a2ltOmh1c2g="}', '{"auth":"[masked]"}'],
  ['{"name":"DB_PASSWORD","value":"hush"}', '{"name":"DB_PASSWORD","value":"[masked]"}'],
  ['{Name:API_TOKEN,Value:hush,ValueFrom:nil}', '{Name:API_TOKEN,Value:[masked],ValueFrom:nil}'],
  ['kim:hush@tcp(db:3306)/shop', 'kim:[masked]@tcp(db:3306)/shop'],
  ['https://hooks.slack.com/services/T1/B2/hush', 'https://hooks.slack.com/services/[masked]'],
  ['mysql -h db -u root -phush shop: exit status 1', 'mysql -h db -u root -p[masked] shop: exit status 1'],
  ["mysqldump -p'two words' shop", 'mysqldump -p[masked] shop'],
  ['["mysql","-uroot","-phush"]', '["mysql","-uroot","-p[masked]"]'],
  ["['helm', '--password', 'hush']", "['helm', '--password', [masked]]"],
  ['helm --password "two words" --wait', 'helm --password [masked] --wait'],
  ['docker login -u kim -p hush example.com', 'docker login -u kim -p [masked] example.com'],
  ['redis-cli -h cache -a hush ping', 'redis-cli -h cache -a [masked] ping'],
  ['curl -u kim:hush https://example.com', 'curl -u kim:[masked] https://example.com'],
  ['keytool -storepass hush -list', 'keytool -storepass [masked] -list'],
  ['DB_PASS=hush run', 'DB_PASS=[masked] run'],
  ['host=db password=hush dbname=shop', 'host=db password=[masked] dbname=shop'],
  ['Server=db;Pwd=hush', 'Server=db;Pwd=[masked]'],
  ['amqp://kim:hu/sh@queue:5672/', 'amqp://[masked]@queue:5672/'],
  ['jdbc:oracle:thin:kim/hush@db:1521', 'jdbc:oracle:thin:kim/[masked]@db:1521'],
  ["ALTER ROLE kim WITH PASSWORD 'hush'", "ALTER ROLE kim WITH PASSWORD '[masked]'"],
  ['postgres:\\/\\/kim:hush@db', 'postgres:\\/\\/[masked]@db'],
  ['next=https%3A%2F%2Fkim%3Ahush%40db', 'next=https%3A%2F%2F[masked]%40db'],
  ['kim:hush@db:5432/shop', 'kim:[masked]@db:5432/shop'],
  ['host=db password = hush', 'host=db password = [masked]'],
  ['Server=db;Password=two words; Port=1', 'Server=db;Password=[masked] Port=1'],
  ['{User:kim Password:hush}', '{User:kim Password:[masked]}'],
  ['<password>hush</password>', '<password>[masked]</password>'],
  ['REDISCLI_AUTH=hush ENCRYPTION_KEY=hush run', 'REDISCLI_AUTH=[masked] ENCRYPTION_KEY=[masked] run'],
  ['redis-server --requirepass hush', 'redis-server --requirepass [masked]'],
  [
    'kubectl create secret generic db --from-literal=a=hush',
    'kubectl create secret generic db --from-literal=a=[masked]',
  ],
  ['rabbitmqctl add_user kim hush', 'rabbitmqctl add_user kim [masked]'],
  ['mc alias set s3 http://minio:9000 kim hush', 'mc alias set s3 http://minio:9000 kim [masked]'],
  ['htpasswd -b users kim hush', 'htpasswd -b users kim [masked]'],
  ['vault login hush1', 'vault login [masked]'],
  ['skopeo copy --dest-creds kim:hush a b', 'skopeo copy --dest-creds kim:[masked] a b'],
  ['openssl pkcs12 -passin pass:hush', 'openssl pkcs12 -passin pass:[masked]'],
  ['echo hush | docker login --password-stdin', 'echo [masked] | docker login --password-stdin'],
])('masks %s', (text, masked) => {
  expect(maskSecrets(text)).toBe(masked);
  expect(maskSecrets(masked)).toBe(masked);
});

test.each([
  'system:serviceaccount:external-secret:reader2',
  'cannot get token: context canceled',
  'failed to get secret: secrets "tls" not found',
  'invalid bearer token, Basic authentication is off',
  '{"secretName":"tls","token":""}',
  'config.gatekeeperpolicy',
  'https://example.com/pkg@v1.2.3',
  'mysql -h db -P 3306 -p shop',
  'mkdir -p /data && kubectl logs -p web-0',
  'docker login --password-stdin',
  'https://example.com:8443/pkg@v1.2.3',
  'registry.example.com/web:9@sha256:12345',
  'kubectl create configmap plan --from-literal=mode=fast',
  'vault login failed',
  'ssh://git.example.com:22/shop',
])('leaves %s', (text) => {
  expect(maskSecrets(text)).toBe(text);
});
