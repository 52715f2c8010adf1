import * as z from "zod/mini";
import { escapeControls } from "../../display/terminal.ts";
import { HEADINGS } from "../../operations/command.ts";
import { name, optional } from "../../operations/fields.ts";
import { operation } from "../../operations/operation.ts";
import { claimRow, readClaims } from "./claims-file.ts";
import { renderVerdicts } from "./render.ts";

/** What the commands that verify have in common. Only the model comes from the settings, so no store is opened. */
export const VERIFYING = { store: "unused", interrupted: "Nothing was verified." } as const;
export const entailer = optional(name, 'A Hugging Face model, a folder, or "none".');

export const verify = operation({
  name: "verify",
  description:
    "Checks each claim against its source with a local model: supported, unsupported or contradicted, with " +
    "the sentences that show it. It reads and changes no memory.",
  input: z.strictObject({
    claims: z.array(claimRow).check(z.describe("Rows of {claim, source}.")),
  }),
  access: "read",
  async handle({ claims }, { services, onProgress, signal }) {
    const { verifyClaims } = await import("./verify.ts");
    return verifyClaims(claims, services.models.entailer, { onProgress, signal });
  },
  command: {
    usage: "verify <file>",
    summary: "check claims against their sources",
    heading: HEADINGS.measure,
    examples: [
      `echo '{"claim": "It opened in 1931.", "source": "The bridge opened in 1932."}' | bethink verify -`,
      "bethink verify claims.jsonl --json | jq -r .verdict",
    ],
    fields: { file: name.check(z.describe('JSON Lines of "claim" and "source", or - for stdin.')), entailer },
    flags: { claims: false },
    ...VERIFYING,
    prepare: async (given) => ({ ...given, claims: await readClaims(given.file) }),
    async run({ claims }, { callOwn, notify, print, flags }) {
      const verifications = await callOwn({ claims });
      notify(...new Set(verifications.flatMap(({ notices }) => notices)));
      if (flags.json)
        for (const each of verifications) process.stdout.write(`${escapeControls(JSON.stringify(each))}\n`);
      else
        await print(
          verifications.map((each, place) => ({ ...each, claim: claims[place].claim })),
          renderVerdicts,
        );
    },
  },
});
