const MASK = '[masked]';

const SECRET_KEY =
  /(?:pass(?:word|wd|phrase)|pwd|token|secret|credentials?|(?:api|access|account|private|secret|client|encryption|license|master)[-_.]?key(?:[-_]?(?:data|base))?|accesssignature|cli_auth|[a-z]_pass|(?:admin|root|user|db)pass|tls\.key|dockerconfigjson)/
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
  /(authorization\\{0,7}["']? ?[:=] ?\[?\\{0,7}["']?(?:bearer|basic|token|digest|negotiate|apikey) )[^\s"'\\[\]]+/gi,
  // The lookahead spares plain words, as in "bearer token" and "Basic authentication".
  /(\b(?:[Bb]earer|Basic) )(?![A-Za-z][a-z]{0,15}(?![\w+/=~-]))[\w.~+/=-]{6,}/g,
  // A bootstrap token. The digit tells it from a host name.
  /()(?<![\w.-])(?=[a-z.]{0,22}\d)[a-z0-9]{6}\.[a-z0-9]{16}(?![\w-]|\.\w)/g,
  /()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /()\b(?:AIza|ya29\.|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|hv[sb]\.|sha256~|k8s-aws-v1\.)[\w.-]{16,}/g,
  /(:\/\/)[^\s/"'\\]{1,512}(?=@)/g,
  // A password with a slash or a quote that was not encoded. Digits alone before the slash are a port.
  /(:\\{0,7}\/\\{0,7}\/)[\w.-]{1,100}:(?!\d{0,5}(?:\\{0,7}\/|'))[^\s"\\@]{1,200}(?=@)/g,
  // They start a password if the address is a database's or a queue's, whose path holds no @,
  /((?<![a-z])(?:postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|valkey|amqps?|nats|mssql|sqlserver|clickhouse)(?:\+\w{1,20})?:\\{0,7}\/\\{0,7}\/)[\w.-]{0,100}:\d{0,5}\\{0,7}\/[^\s"\\@?;,]{0,200}(?=@[\w[])/g,
  // or if they are no usual port of a name without dots, and no version or digest follows the @.
  /(:\\{0,7}\/\\{0,7}\/)(?!localhost:)[\w-]{2,100}:(?!2[12]\b|8\d\b|443\b|[1-9]\d{3}\b|[1-5]\d{4}\b)\d{1,5}\\{0,7}\/[^\s"\\@?]{0,200}(?=@(?!v\d|sha\d|latest\b|\d+(?:\.\d+){0,2}(?![\d.]))[\w[])/g,
  // An address within a query
  /(%3A%2F%2F)[\w.-]{1,100}%3A[\w.~%-]{1,200}(?=%40)/gi,
  // ODBC and ADO.NET end a value at a brace or a semicolon, not at a space.
  /(;\s?(?:password|pwd) ?= ?)(?:\{[^}\n]{1,200}\}|[^;\n"'=\\]{1,200}(?=;))/gi,
  /(\bpassword = )[^\s"'\\$]+/gi,
  /(<(?:password|secret|token)>)[^<\s]+/gi,
  // A Go struct or map
  /([{[ ][Pp]assword:)[^\s"'\\,}[\]]+/g,
  // A device login's short code is for its user to read.
  /([?&](?:sig|signature|key|code(?!=\w{3,5}-\w{3,5}(?![^\s&]))|x-amz-signature|x-goog-signature)=)[^\s&"'\\]+/gi,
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
  afterFlag('sshpass|mongo[a-z]{0,10}|login|cqlsh|cypher-shell', `-p${GAP}?`),
  afterFlag('redis-cli|valkey-cli', `(?:-a|AUTH)${GAP}`),
  afterFlag('sqlcmd|ipmitool|mosquitto_[ps]ub', `-P${GAP}`),
  afterFlag('ldap[a-z]{1,10}', `-w${GAP}`),
  afterFlag('nodetool', `-pw${GAP}`),
  afterFlag('rbd|ceph', `--key(?:=|${GAP})`),
  afterFlag('rabbitmqctl', String.raw`(?:add_user|change_password|authenticate_user) \S{1,100} `),
  afterFlag('mc', String.raw`(?:alias set|config host add)(?: \S{1,300}){3} `),
  afterFlag('htpasswd', String.raw`-[a-zA-Z]{0,5}b[a-zA-Z]{0,5}(?: \S{1,300}){1,2} (?=\S+(?:$|: | [|>]))`),
  afterFlag('vault', String.raw`(?:login|unseal) (?=[\w.+/=-]{0,100}\d)`),
  afterFlag('aws', 'aws_(?:secret_access_key|session_token) '),
  /(--from-literal[= ]\\{0,7}["']?[\w.-]{1,253}=)(?<=create secret .{1,1000})[^\s"'\\]+/g,
  /(-pass(?:in|out)? pass:|-creds[= ][\w.@-]{1,100}:)[^\s"'\\]+/g,
  /(\becho (?:-n )?)[^\s$]{1,200}(?= ?\| ?[^|\n]{1,200}--password-stdin)/g,
  afterFlag('curl|etcdctl', String.raw`(?:-u|--(?:proxy-)?user)(?:=|${GAP})?\\{0,7}["']?[\w.@-]{0,100}:`),
  new RegExp(
    String.raw`((?<![\w-])(?:--(?:[a-z-]{0,40}(?:password|token)|(?:require)?pass|masterauth|(?:api|certificate|secret)-key|client-secret)|-(?:storepass|keypass|password))${GAP})(?!-|\[masked\])${ARGUMENT}`,
    'g',
  ),
  /((?:\b|_)pass=)[^\s&"'\\]*[a-z][^\s&"'\\]*/gi,
  // SQL, and Oracle's connection strings
  /((?:IDENTIFIED BY|\b(?:USER|ROLE) \S{1,100} [A-Z ]{0,60}PASSWORD) \\{0,7}'|\bPASSWORD\(\\{0,7}')[^'\\]+/gi,
  /((?:jdbc:oracle:\w{1,10}:|sqlplus )\w{1,100}\/)[^\s@]{1,200}(?=@)/g,
  // A database's address without a scheme, and a Slack webhook
  /(?<=\w)(:)(?!\/\/|\w{1,100}\/\[masked)[^\s:"'\\]{1,200}(?=@(?:(?:tcp|unix)?\(|(?!sha\d)[\w.-]{1,253}:\d{2,5}\b))/g,
  /(hooks\.slack\.com\/services\/)[\w/]+/g,
];

/** The text with every credential that can be told by its form, or by the key before it, replaced. */
export function maskSecrets(text: string): string {
  return CREDENTIALS.reduce((masked, credential) => masked.replace(credential, `$1${MASK}`), text);
}
