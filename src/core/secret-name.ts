// The one definition of a secret's name. The gate, the redactor and the scan of commits all ask here.

const KINDS_OF_KEY = 'API|ACCESS|SECRET|PRIVATE|SIGNING|ENCRYPTION|MASTER|LICENSE|ACCOUNT|AUTH|SERVICE|ROLE';
const WORD = `(?:PASS(?:WORD|WD|PHRASE)|_PASS|_PWD|SECRETS?|TOKEN|CREDENTIALS?|(?:${KINDS_OF_KEY})_?KEY(?:_BASE)?)`;
/** What follows says which of several it is. */
const STAGE = String.raw`(?:PROD(?:UCTION)?|STAG(?:E|ING)|DEV|TEST|LIVE|LOCAL|OLD|NEW|VALUE|B(?:ASE)?64|\d+)`;
/** What follows makes it a fact about a secret. */
const FACT = '(?:FILE|PATH|DIR|UR[LI]|NAME|LIMIT|COUNT|TYPE|TTL|LENGTH|EXPIR|HEADER|ENDPOINT)';
const NO_SECRET_KEY = 'PUBLIC|CACHE|SORT|PRIMARY|FOREIGN|PARTITION|PROJECT|ISSUE|CONFIG|OBJECT';
const SERVERS = 'DATABASE|DB|POSTGRES(?:QL)?|MYSQL|REDIS|MONGO(?:DB)?|AMQP';

const IN_ANY_STYLE = new RegExp(`${WORD}(?:_?${STAGE})?$`);
/** In code, these are ordinary names: `tokenKind`, `sort_key`, `pat`. */
const IN_CAPITALS = new RegExp(
  [
    `(?:${WORD}|(?:^|_)PAT)(?:$|_(?!${FACT}))`,
    `(?:(?<!${NO_SECRET_KEY})_KEY|_AUTH|(?:^|_)(?:${SERVERS})_UR[LI])(?:_${STAGE})?$`,
  ].join('|'),
);

/** Whether the name of a variable, a field or an option says that it holds a secret. */
export function isSecretName(name: string): boolean {
  const capitals = name.replace(/(?<=[a-z])(?=[A-Z])|[-.]/g, '_').toUpperCase();
  return IN_ANY_STYLE.test(capitals) || IN_CAPITALS.test(name);
}
