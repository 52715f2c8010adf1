import * as z from "zod/mini";
import { operation } from "../../../operations/operation.ts";
import { modelFields } from "../../../services/chat-choice.ts";
import type { Diagnosis } from "../doctor.ts";

export const doctor = operation({
  name: "doctor",
  description:
    "Says what is configured and what can be reached: the store, the local models and the chat models.",
  input: z.strictObject(modelFields),
  access: "admin",
  async handle(input, { services }): Promise<Diagnosis> {
    const { diagnose } = await import("../doctor.ts");
    return diagnose(services, input);
  },
});
