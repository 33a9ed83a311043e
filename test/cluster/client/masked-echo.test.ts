import { expect, test } from 'vitest';
import { MaskedEcho } from '../../../src/cluster/client/login/masked-echo';

test.each([
  [['password=', 'hunter2\n'], 'password=[masked]\n'],
  [['-----BEGIN PRIVATE KEY-----\n', 'MIIE\n', '-----END PRIVATE KEY-----\n', 'Done'], '[masked]\nDone'],
  [['\x1b[36mtoken\x1b[0m=hunter2\n'], 'token=[masked]\n'],
  [
    ['Open https://login.example/device?code=ABCD-EFGH\n', 'PIN: '],
    'Open https://login.example/device?code=ABCD-EFGH\nPIN: ',
  ],
  [['GET /callback?code=4a7f9c1e22b0-77aa\n'], 'GET /callback?code=[masked]\n'],
])('shows %j, with a pause after each part, as %j', (chunks, expected) => {
  let shown = '';
  const echo = new MaskedEcho((text) => (shown += text), String);
  for (const chunk of chunks) {
    echo.add(chunk);
    echo.flush();
  }
  expect(shown).toBe(expected);
});
