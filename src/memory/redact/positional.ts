/** Finds passwords that have no name, by their place in a command, a call or a login. */
import { matchAt, matchesOf, type SecretMatch } from "./match.ts";
import { narrowSyntax, readArgument, wholeSpan } from "./reading.ts";
import { isSecret, type Syntax } from "./values.ts";

/** The arguments of the same command, on its line or on continued ones. */
const ARGUMENTS = String.raw`(?:[^\n|;&]|\\\r?\n){0,240}?`;
const STRING = String.raw`(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w.$]{1,40})`;
const USER = String.raw`["'\x60]?[\w.@\\+-]{1,64}["'\x60]?`;
const PIPED = String.raw`(?=[^\n|]{1,200}\| ?(?:sudo -S|[^\n|]{0,120}(?:--password-stdin|passwd --stdin|--with-token|secret (?:create|put|set))))`;

/** A cue, and what lies between the cue and the password. A rule is only compiled for a text that has its cue. */
const PLACES: [cue: string, between: string, syntax?: Syntax][] = [
  ["mysql(?:dump|admin|import|sh)?|mariadb(?:-dump)?|7za?|unrar|rar", `${ARGUMENTS} -p(?! )`],
  [
    "sshpass|mongo(?:sh|dump|restore|export|import)?|(?:docker|podman|az|oc|cf|registry|npm) login",
    `${ARGUMENTS} -p ?(?![\\d:]{2,11}\\s)`,
  ],
  ["sqlcmd|bcp|zip|unzip|ipmitool|mosquitto_[ps]ub", `${ARGUMENTS} -P ?`],
  ["redis-cli|valkey-cli", `${ARGUMENTS} (?:-a|AUTH) `],
  ["ldap(?:search|add|modify|delete|whoami)", `${ARGUMENTS} -w ?`],
  ["ssh-keygen", `${ARGUMENTS} -[NP] `],
  ["openssl", `${ARGUMENTS} -k `],
  [
    "curl|https?(?= )|xh|lftp",
    String.raw`${ARGUMENTS} (?:-[a-zA-Z]{0,4}[uU]|-a|--user|--auth|--proxy-user)[ =]?["']?[^\s:"']{0,80}[:,]`,
  ],
  ["smbclient|rpcclient", String.raw`${ARGUMENTS} -U ?["']?[^\s%]{1,80}%`],
  ["htpasswd", String.raw` -\w{0,3}b\w{0,3} (?:\S{0,100}[./]\S{1,100} )?\S{1,64} `],
  ["rabbitmqctl", String.raw` (?:add_user|change_password) \S{1,64} `],
  ["net use", String.raw`${ARGUMENTS} /user:\S{1,80} (?!/)`],
  ["net user", String.raw` \S{1,64} (?!/)`, "prose"],
  ["wpa_passphrase", ` ${STRING} `],
  ["echo|printf", String.raw` (?:-n )?["']?[\w-]{1,32}:(?=[^\n|]{1,200}\| ?(?:sudo )?chpasswd)`],
  ["echo|printf", ` (?:-n )?${PIPED}`],
  ["ConvertTo-SecureString", " (?:-String )?"],
  ["IDENTIFIED|identified", String.raw` (?:(?:WITH|with) \w{1,40} )?(?:BY|by) (?=["']|\S{1,80};)`],
  ["IDENTIFIED", " BY ", "prose"],
  ["PASSWORD FOR", String.raw` \S{1,100} = (?:PASSWORD\()?`],
  ["AUTH", String.raw` (?:PLAIN |\w{1,32} (?=\S{6}))?`, "prose"],
  ["enable secret|snmp-server community", String.raw` (?:\d )?`, "prose"],
  [
    String.raw`\w{0,20}(?:BasicAuth|DigestAuth|Credentials?|PasswordAuthentication|basic_auth)|auth ?= ?|login|authenticate|WiFi\.begin`,
    `[([]${STRING}, ?(?=["'])`,
  ],
  ["getConnection|mysqli_connect|mysqli|PDO", String.raw`\(${STRING}, ?${STRING}, ?(?=["'])`],
  [
    "[Ll]og(?:in|on| in|ged in)s?|[Ss]ign in|[Cc]red(?:ential)?s|[Uu]ser(?:name)?/[Pp]ass(?:word)?",
    String.raw`(?: [\w.-]{1,30}){0,5}?(?::| is| are| with| as) ${USER}(?: ?/ ?|:(?!/)| and )`,
    "prose",
  ],
];

/** Plain prose, which has no option, call, digit or symbol, is spared the search for cues. */
export const MAY_HOLD_PASSWORD = /\s-|[\d_([|/;@#$%^&*+=~]|[:!]\S|ctl |[A-Z]{4}|To-|identified/;
const CUES = new RegExp(String.raw`\b(?:${PLACES.map(([cue]) => cue).join("|")})(?![\w-])`, "g");
const RULES = PLACES.map(([cue, between, syntax = "argument"]) => ({
  cue: new RegExp(`^(?:${cue.replace("(?= )", "")})$`),
  between: new RegExp(between, "y"),
  syntax,
}));

export function* findByPosition(text: string): Generator<SecretMatch[]> {
  for (const { 0: word, index } of matchesOf(CUES, text)) {
    const found: SecretMatch[] = [];
    for (const { cue, between, syntax } of RULES) {
      const gap = cue.test(word) && matchAt(between, text, index + word.length);
      const value = gap ? readArgument(text, gap.index + gap[0].length, gap[0]) : undefined;
      if (
        value &&
        !value.text.startsWith("-") &&
        isSecret("password", value.text, narrowSyntax(text, value, syntax))
      ) {
        found.push({ rule: "secret", ...wholeSpan(text, value) });
      }
    }
    yield found;
  }
}
