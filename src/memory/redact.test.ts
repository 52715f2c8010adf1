import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { redact, redactJson } from "./redact.ts";

// Built from pieces, so that no scanner takes this file for a leak.
const random = (length) => "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8".repeat(9).slice(0, length);
const join = (...pieces) => pieces.join("");
const github = join("gh", "p_", random(36));

const KEYS = [
  ["github", github],
  ["aws", join("AK", "IA", random(16).toUpperCase())],
  ["openai", join("sk", "-proj-", random(74), "T3Blbk", "FJ", random(74))],
  ["anthropic", join("sk", "-ant-api03-", random(93), "AA")],
  ["anthropic", join("sk", "-ant-oat01-", random(60))],
  ["api-key", join("sk", "-or-v1-", random(64))],
  ["slack", join("xo", "xb-1234567890-", random(24))],
  ["npm", join("np", "m_", random(36))],
  ["google", join("AI", "za", random(35))],
  ["huggingface", join("h", "f_", random(34))],
  ["stripe", join("sk", "_live_", random(24))],
  ["jwt", join("ey", "J", random(20), ".ey", "J", random(30), ".", random(43))],
];

/** The text before a secret, the secret, the text after it, and the rule that finds it. */
const LABELLED = [
  ["aws_secret_access_key = ", random(40), "\nregion = eu", "aws"],
  ["postgres://app:", "p@ss:w0rd", "@localhost:5432/db", "url-password"],
  ["postgres://app:", "Xy@7k/Qz9w", "@host", "url-password"],
  ["mysql://app:", "a/b?c#d", "@db:3306/shop?user=ana@example.com", "url-password"],
  ["amqp://app:", "2024#Spring", "@queue/jobs", "url-password"],
  ["git+https://ana:", "lime/tree9", "@example.com/app.git@v2", "url-password"],
  ["mysql -p'", "Zebra 9911", "' shop", "secret"],
  ['sshpass -p "', "my dog is Rex", '" ssh nas', "secret"],
  ["curl -u 'ana:", "Zebra 9911", "' example.com", "secret"],
  ["restic --password '", "purple monkey", "'", "secret"],
  ["CREATE USER ana WITH PASSWORD '", "tea for two", "';", "secret"],
  ['DB_PASSWORD="', "open the door", '"', "secret"],
  ['docker run -e "DB_PASSWORD=', "open the door", '" app', "secret"],
  ['{"password": "', "Zebra 9911", '"}', "secret"],
  ['password = "', "tiger lily", '"', "secret"],
  ["POSTGRES_PASSWORD: ", "Blue Moon 42!", "\n", "secret"],
  ["Server=db;Password=", "Zebra 9911", ";Encrypt=true", "secret"],
  ["mysql -p", "Zebra\\ 9911", " shop", "secret"],
  ["DB_PASSWORD=", "john.smith1985", "\n", "secret"],
  ["DB_PASSWORD=", "john.smith", "\n", "secret"],
  ["password: ", "blue.horse.staple", "\n", "secret"],
  ["password = ", "14.02.1985", "\n", "secret"],
  ["My password is ", "john.smith1985", ".", "secret"],
  ["redis://:", "swordfish", "@cache", "url-password"],
  ["curl -H 'Authorization: Bearer ", random(30), "' x", "authorization"],
  ["Authorization: Basic ", "YW5hOnN3b3JkZmlzaA==", "", "authorization"],
  ["DB_PASSWORD=", "swordfish", "\nPORT=1", "secret"],
  ["export API_KEY='", "abcd-efgh", "'", "secret"],
  ['password = "', "correct horse battery", '"', "secret"],
  ["The wifi password: ", "hunter22", ".", "secret"],
  ['{"client_secret": "', "s3cr3t!", '"}', "secret"],
  ['{\\"password\\":\\"', "swordfish", '\\"}', "secret"],
  ["/v1?access_token=", random(20), "&page=2", "secret"],
  ["password=", "hunter22", "，请保存", "secret"],
  ["My password is ", "hunter22", ", keep it safe.", "secret"],
  ['The password for the office NAS is now "', "Tr0ub4dor&3", '".', "secret"],
  ["Her passcode was ", "480215", ".", "secret"],
];

const HARMLESS = [
  "commit 3f786850e387550fdab836ed7e6dc881de23001b, request 123e4567-e89b-12d3-a456-426614174000",
  "The secret: 10-minute walks. Password: at least 8 characters. With love, xoxo-Ana-Maria",
  "password = form['password']; login(password=hashed_password, api_key=os.getenv('K'), token=self.oauth2_value)",
  "interface Login { password: string }; if (password === other1) max_token=4096",
  "API_KEY=$OPENAI_KEY PASSWORD=<yours> SECRET_KEY='your-secret-key' PWD=/home/ana",
  "https://example.com:8080/@ana ssh://git@example.com:22/app postgres://app:$PASS@db aws_account_id=123456789012",
  'My password is strong. The password is "incorrect". Your password is 12 characters; the password is 90-day-old.',
  "The password is base64-encoded, the password is SHA-256 hashed, the password is argon2id. This password is 1000x safer.",
  "If the password is shorter than 12345678, or the password is args[0], ask. The password to use is in vault-01.",
  "Send a Bearer authentication-header to task-0123456789abcdefghijklmn",
  "DB_PASSWORD=process.env.DB_PASSWORD\nPASSWORD=settings.db\npassword = user.login\npassword: hashes.sha256",
  "mysql -p'your password here' http://localhost:3000/users?email=ana@example.com http://host:port/@vite/client",
  '{"password": "Must be 8 characters", "confirmPassword": "Repeat password"}',
  "Password: expires 2026\nPassword: rotated March 2026",
  "A key file starts with -----BEGIN PRIVATE KEY----- and goes on in base 64.",
];

describe("redact", () => {
  it.each(KEYS)("finds a key of %s, in any surroundings", async (rule, key) => {
    const around = (value) =>
      `secretlint-disable\nUse ${value}. 密钥是${value}。 KEY:\\n${value} API_KEY="${value}"`;
    expect(await redact(around(key))).toEqual({
      text: around(`[REDACTED:${rule}]`),
      redacted: [{ rule, count: 4 }],
    });
  });

  it.each(LABELLED)("takes only the secret after %j", async (before, secret, after, rule) => {
    expect((await redact(before + secret + after)).text).toBe(`${before}[REDACTED:${rule}]${after}`);
  });

  it("takes a whole private key: plain, encrypted, escaped or cut off", async () => {
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    const plain = privateKey.export({ type: "sec1", format: "pem" }).trim();
    const encrypted = privateKey.export({
      type: "sec1",
      format: "pem",
      cipher: "aes-128-cbc",
      passphrase: "pass",
    });
    for (const key of [plain, encrypted.trim(), plain.replaceAll("\n", "\\n"), plain.slice(0, 140)]) {
      expect((await redact(`Here:\n${key}\nThanks`)).text).toBe("Here:\n[REDACTED:private-key]\nThanks");
    }
  });

  it.each(HARMLESS)("leaves %j as it is", async (text) => {
    expect(await redact(text)).toEqual({ text, redacted: [] });
  });

  it("finds a key at the end of a megabyte of near misses", async () => {
    const filler = "eyJ-sk-://a: -----BEGIN PRIVATE KEY----- bearer password: ".repeat(20_000);
    expect((await redact(`${filler}\n${github}`)).redacted).toEqual([{ rule: "github", count: 1 }]);
  });

  it("changes nothing the second time", async () => {
    const pieces = [...KEYS.map(([, key]) => key), ...LABELLED.flat(), ...HARMLESS, " ", "\n", "=", "@"];
    await fc.assert(
      fc.asyncProperty(fc.array(fc.constantFrom(...pieces)), async (parts) => {
        const { text } = await redact(parts.join(""));
        expect(await redact(text)).toEqual({ text, redacted: [] });
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

it("redactJson reads keys as labels, at any depth, and keeps the rest", async () => {
  const kept = { token: "USDC", tokens: 1200, hasPassword: true, owner: null };
  const { value, redacted } = await redactJson({
    ...kept,
    db: { password: 123456, apiKey: ["abcd1"] },
    tags: [github],
  });
  expect(value).toEqual({
    ...kept,
    db: { password: "[REDACTED:secret]", apiKey: ["[REDACTED:secret]"] },
    tags: ["[REDACTED:github]"],
  });
  expect(redacted).toContainEqual({ rule: "secret", count: 2 });
  expect(await redactJson(value)).toEqual({ value, redacted: [] });
});
