import type { SecretLintRuleContext, SecretLintRuleCreator, SecretLintSourceCode } from "@secretlint/types";
import type { SecretMatch } from "./match.ts";

/**
 * The preset's rules that we do not run. The URL rules report a whole address and let weak passwords pass,
 * the key rule misses EC, PGP, encrypted and cut-off keys, the GCP rule reads files, and the filter would let
 * a comment in the text turn redaction off.
 */
const UNUSED_RULES = /-(?:basicauth|database-connection-string|privatekey|gcp|filter-comments)$/;

/** An account number is no secret, and the other report can take in all the text between two URLs. */
const UNUSED_REPORTS = new Set(["AWSAccountID", "PackageJSON_xOauthToken"]);

/** No credential of a known format is shorter, but "xoxo-Ana-Maria" passes for a Slack token. */
const SHORTEST = 20;

/** Documentation shows a key's format with a mask or an example in place of its random part. */
const SAMPLE = /x{8}|X{8}|0{16}|EXAMPLE|your[_-]|YOUR[_-]/;

/**
 * A quick test that skips compiling the rules for most prose: a text can hold a credential only if it has a
 * long run of non-space characters or a PEM header, and is not just a UUID.
 */
export const MAY_HOLD_CREDENTIAL = new RegExp(
  String.raw`^(?![\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$)[^]*?(?:(?<!\S)\S{${SHORTEST}}|-----BEGIN)`,
);

const KEY_LABEL = "[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----";
const KEY_TO_ITS_END = `(?:(?!-----)[^]){40,20000}-----END${KEY_LABEL}`;
const KEY_CUT_OFF = String.raw`(?:\s{1,20}[\w+/=]{40,}){1,400}`;

/** The credential formats that the preset does not cover. */
const FORMATS: [rule: string, pattern: RegExp][] = [
  ["private-key", new RegExp(`-----BEGIN${KEY_LABEL}(?:${KEY_TO_ITS_END}|${KEY_CUT_OFF})`, "g")],
  ["jwt", /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}/g],
  ["anthropic", /\bsk-ant-[a-z]+\d\d-[\w-]{20,}/g],
  ["openai", /\bsk-(?:proj|svcacct|admin)-[\w-]{20,}/g],
  ["api-key", /\bsk-(?:[a-z\d]{2,8}-){0,2}[A-Za-z\d]{20,}/g],
  ["google", /\b(?:AIza[\w-]{35,}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{28,})/g],
  ["huggingface", /\bhf_[A-Za-z\d]{34,}/g],
  ["groq", /\bgsk_[A-Za-z\d]{48,}/g],
  ["xai", /\bxai-[A-Za-z\d]{60,}/g],
  ["perplexity", /\bpplx-[A-Za-z\d]{48,}/g],
  ["replicate", /\br8_[A-Za-z\d]{37,}/g],
  ["stripe", /\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{20,}/g],
  ["gitlab", /\bgl(?:pat|dt|rt|ptt)-[\w-]{20,}(?:\.\w{2}\.\w{9})?/g],
  ["pypi", /\bpypi-AgE[\w-]{50,}/g],
  ["digitalocean", /\bdo[opr]_v1_[a-f\d]{64}/g],
  ["bethink", /\bbethink_(?=[\w-]{0,40}[A-Z\d])[\w-]{40,}/g],
  ["github", /\b(?:gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{40,})/g],
  ["slack", /\b(?:xox[abeprs]|xapp)-\d[\w-]{20,}/g],
  ["sendgrid", /\bSG\.[\w-]{16,}\.[\w-]{20,}/g],
  ["telegram", /(?<!\d)\d{8,10}:AA[\w-]{30,}/g],
  ["discord", /(?<![\w-])[MNO][A-Za-z\d]{22,27}\.[\w-]{6}\.[\w-]{27,}/g],
  ["vault", /\bhv[sbr]\.[\w-]{24,}/g],
  ["age", /\bAGE-SECRET-KEY-1[A-Z\d]{40,}/g],
  ["azure", /(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{30,36}/g],
  ["mailchimp", /\b[a-f\d]{32}-us\d{1,2}\b/g],
  [
    "webhook",
    /(?<=hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/|webhook\.office\.com\/webhookb2\/|hooks\.zapier\.com\/hooks\/catch\/)(?=[\w/@-]{0,80}[a-z])[\w/@-]{14,}/g,
  ],
  [
    "api-key",
    /\b(?:shp(?:at|ca|pa|ss)_|sq0(?:atp|csp)-|dckr_pat_|lin_api_|ntn_|secret_|sbp_|sb_secret_|nfp_|dapi|pul-|PMAK-|NRAK-|ATATT|ATBB|glsa_|glc_|sntry[su]_|dp\.(?:pt|st|sa|ct)\.|tskey-|figd_|rubygems_|pscale_(?:tkn|pw)_|xkeysib-|key-(?=[a-f\d]{32})|lsv2_|pcsk_|tvly-|nvapi-|npm_|sk_|EAA[A-Z]|1\/\/0|SK(?=[a-f\d]{32}\b))(?=[\w.-]{0,24}?(?:[A-Za-z]\d{1,4}[A-Za-z]{1,6}\d))(?=[\w.-]{0,24}?[A-Za-z\d]{16})[\w.=-]{23,}[\w=]/g,
  ],
];

let preset: Promise<SecretLintRuleCreator[]> | undefined;

/** Finds credentials that are recognisable by their format, whatever their context. */
export async function findByFormat(text: string): Promise<SecretMatch[]> {
  // The rules miss a key that directly follows a letter, as it may in Chinese text or after an escaped line
  // break, so those characters are blanked.
  const content = text.replace(/[\u0080-\uffff]+|\\[nrt]/g, (run) => " ".repeat(run.length));
  preset ??= loadPreset();
  return [
    ...(await preset).flatMap((rule) => runPresetRule(rule, content)),
    ...FORMATS.flatMap(([rule, pattern]) =>
      Array.from(content.matchAll(pattern), ({ 0: key, index }) => ({
        rule,
        start: index,
        end: index + key.length,
      })),
    ),
  ].filter(({ rule, start, end }) => rule === "private-key" || !SAMPLE.test(content.slice(start, end)));
}

async function loadPreset(): Promise<SecretLintRuleCreator[]> {
  const { rules } = await import("@secretlint/secretlint-rule-preset-recommend");
  return rules.filter(({ meta }) => !UNUSED_RULES.test(meta.id));
}

/**
 * Runs a rule without secretlint's engine, whose profiler keeps marks of every call for the life of the
 * process. These rules are synchronous, and read nothing of a source but its content.
 */
function runPresetRule(rule: SecretLintRuleCreator, content: string): SecretMatch[] {
  const findings: SecretMatch[] = [];
  const context: Pick<SecretLintRuleContext, "createTranslator" | "report"> = {
    createTranslator: () => (id, data) => ({ message: "", messageId: String(id), data }),
    report({ message: { messageId, data }, range }): void {
      const [secret] = Object.values<string>(data);
      if (UNUSED_REPORTS.has(messageId) || secret.length < SHORTEST) return;
      // The range of an AWS secret starts at its label, so only the reported value tells where it is.
      const start = content.indexOf(secret, range[0]);
      findings.push({ rule: rule.meta.id.replace(/.*-rule-/, ""), start, end: start + secret.length });
    },
  };
  rule
    .create(context as SecretLintRuleContext, { enableIDScanRule: true })
    .file?.({ content } as SecretLintSourceCode);
  return findings;
}
