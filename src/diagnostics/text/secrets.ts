const MASK = '[masked]';

const SECRET_KEY =
  /(?:pass(?:word|wd|phrase)|pwd|token|secret|credentials?|(?:api|access|account|private|secret|client)[-_]?key(?:[-_]?data)?|tls\.key|dockerconfigjson)/
    .source;

/** What parts two arguments of a command: a space, or the comma of a list in JSON or Python. */
const GAP = /(?: |\\{0,7}["'], ?)/.source;
/** An argument with its quotes, or up to the quote that ends what it stands in. */
const ARGUMENT = /(?:\\{0,7}"[^"\s,][^"]{0,200}"|'[^'\s,][^']{0,200}'|[^\s"'\\]{0,200}[^\s"'\\:])/.source;

/** The argument after a flag that means a password only to some programs. */
function afterFlag(programs: string, flag: string): RegExp {
  return new RegExp(
    String.raw`((?<![\w-])(?:${programs})\b[^\n|;&]{0,400}?[ "']${flag})(?!-|\[masked\])${ARGUMENT}`,
    'g',
  );
}

/** In each, the first group is kept and the rest of the match is masked. */
const CREDENTIALS: readonly RegExp[] = [
  // A key that was cut short has no end marker.
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----[^]*?(?:-----END [A-Z ]{1,50}-----|$)/g,
  // The same in base64, as a kubeconfig or a Secret holds it.
  /()LS0tLS1CRUdJTi[\w+/=]+/g,
  /()(?<![\w-])eyJ[\w-]{8,}\.[\w-]{4,}(?:\.[\w-]*)?/g,
  /(authorization\\{0,7}["']? ?[:=] ?\[?\\{0,7}["']?(?:bearer|basic|token|digest|negotiate) )[^\s"'\\[\]]+/gi,
  // The lookahead spares plain words, as in "bearer token" and "Basic authentication".
  /(\b(?:[Bb]earer|Basic) )(?![A-Za-z][a-z]{0,15}(?![\w+/=~-]))[\w.~+/=-]{6,}/g,
  // A bootstrap token. The digit tells it from a host name.
  /()(?<![\w.-])(?=[a-z.]{0,22}\d)[a-z0-9]{6}\.[a-z0-9]{16}(?![\w-]|\.\w)/g,
  /()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /()\b(?:AIza|ya29\.|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hv[sb]\.|sha256~|k8s-aws-v1\.)[\w.-]{16,}/g,
  /(:\/\/)[^\s/"'\\]{1,512}(?=@)/g,
  // A password with a slash that was not encoded. Digits alone before the slash are a port.
  /(:\/\/)[\w.-]{1,100}:(?!\d{0,5}\/)[^\s"'\\@]{1,200}(?=@)/g,
  /([?&](?:sig|signature|key|code|x-amz-signature|x-goog-signature)=)[^\s&"'\\]+/gi,
  // A quoted value ends at a quote that is escaped as deeply as the one that opened it.
  new RegExp(String.raw`(${SECRET_KEY}\\{0,7}["']? ?(?:=>|[:=]) ?b?(\\{0,7}["']))(?!\2).+?(?=(?<!\\)\2|$)`, 'gim'),
  new RegExp(String.raw`(${SECRET_KEY}=)[^\s&"'\\]+`, 'gi'),
  // After a bare colon, only a value that is no plain word: "cannot get token: context canceled" holds no secret.
  new RegExp(String.raw`(${SECRET_KEY}"?: |pass(?:word|wd)"?:)(?=[a-z]{0,40}[\d+=!@#$%]|[a-z]{20})[^\s"'\\,}]+`, 'gi'),
  /(pass(?:word|wd|phrase): )[^\s"']{1,200}$/gim,
  // After these keys, any value is a secret.
  /((?:(?:api|access|secret)[-_]key|key-data|\bx-[a-z-]{1,30}-token)(?:: | = ))[^\s"'\\,}]+/gi,
  /(\b(?:set-)?cookie\\{0,7}["']?: ?\[?\\{0,7}["']?[\w-]{1,60}=)[^\n"'\\]+/gi,
  // A registry login, and a container's environment variable
  /("auth\\{0,7}": ?\\{0,7}")[\w+/=]{8,}/g,
  /((?:PASSWORD|TOKEN|SECRET|_KEY)\\{0,7}"?, ?\\{0,7}"?[Vv]alue\\{0,7}"?: ?\\{0,7}"?)[^\s"\\,}]+/g,
  // Command lines
  afterFlag('mysql[a-z]{0,10}|mariadb(?:-[a-z]{1,10})?', '-p'),
  afterFlag('sshpass|mongo[a-z]{0,10}|login|cqlsh', `-p${GAP}?`),
  afterFlag('redis-cli|valkey-cli', `-a${GAP}`),
  afterFlag('sqlcmd|mosquitto_[ps]ub', `-P${GAP}`),
  afterFlag('ldap[a-z]{1,10}', `-w${GAP}`),
  afterFlag('curl|etcdctl', String.raw`(?:-u|--(?:proxy-)?user)(?:=|${GAP})?\\{0,7}["']?[\w.@-]{0,100}:`),
  new RegExp(
    String.raw`((?<![\w-])(?:--(?:[a-z-]{0,40}(?:password|token)|pass|api-key|client-secret)|-(?:store|key)pass)${GAP})(?!-|\[masked\])${ARGUMENT}`,
    'g',
  ),
  /((?:\b|_)pass=)[^\s&"'\\]*[a-z][^\s&"'\\]*/gi,
  // SQL, and Oracle's connection strings
  /((?:IDENTIFIED BY|\b(?:USER|ROLE) \S{1,100} [A-Z ]{0,60}PASSWORD) \\{0,7}')[^'\\]+/gi,
  /((?:jdbc:oracle:\w{1,10}:|sqlplus )\w{1,100}\/)[^\s@]{1,200}(?=@)/g,
  // A Go database address, and a Slack webhook
  /(?<=\w)(:)[^\s:"'\\]{1,200}(?=@(?:tcp|unix)\()/g,
  /(hooks\.slack\.com\/services\/)[\w/]+/g,
];

/** The text with every credential that can be told by its form, or by the key before it, replaced. */
export function maskSecrets(text: string): string {
  return CREDENTIALS.reduce((masked, credential) => masked.replace(credential, `$1${MASK}`), text);
}
