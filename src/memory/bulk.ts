import { setImmediate as breathe } from "node:timers/promises";
import { batches, type Stream } from "../core/batches.ts";
import { paced } from "../core/pace.ts";
import type { Run } from "../runs/run.ts";
import type { Reader, Writer } from "../store/database.ts";
import type { Prepared } from "./draft.ts";
import type { Redaction } from "./redact.ts";
import type { MemoryServices } from "./services.ts";

/** A transaction takes about this many characters, and a record counts for at least `LEAST_WEIGHT`. */
export const BATCH_WEIGHT = 100_000;
const LEAST_WEIGHT = 500;

export interface ImportReceipt {
  /** The id of the run in the journal. */
  run: string;
  stored: number;
  /** Records that an earlier import had stored. */
  duplicates: number;
  /** Records that were stored before and have been forgotten. They were left out. */
  forgotten: number;
  /** Records that disagree with what is stored. They were left out. */
  conflicts: LeftOut[];
  /** Records that had nothing to store. */
  skipped: LeftOut[];
  redacted: Redaction[];
  notices: string[];
}

export interface LeftOut {
  /** The record's place in the input, from 1. */
  position: number;
  /** The record's location in its file, such as "chat.csv line 7". */
  place?: string;
  reason: string;
  /** The stored memory that it is in conflict with. */
  id?: string;
}

export type Admission = "store" | "duplicate" | "forgotten" | { conflict: string; id?: string };

export interface ImportOptions {
  /** Stores what has been forgotten too. */
  includeForgotten?: boolean;
}

/** Decides the fate of each record of a batch, in order. It is made inside the batch's transaction. */
export type Admitter<Ready> = (
  writer: Writer,
  batch: Ready[],
) => Promise<(prepared: Ready) => Promise<Admission>>;

/** One record of an import: ready to store, or to be skipped for a reason. */
export type Incoming<Ready = Prepared> = Pick<LeftOut, "position" | "place"> &
  ({ prepared: Ready } | { skip: string });

/**
 * Stores a stream in short transactions, embedding as it goes. Whatever is committed stays, so an
 * import that was cut off is finished by running it again.
 */
export async function storeInBulk<Ready extends Prepared>(
  { database, upkeep }: MemoryServices,
  run: Run,
  records: Stream<Incoming<Ready>>,
  admitter: Admitter<Ready>,
): Promise<ImportReceipt> {
  const receipt: ImportReceipt = {
    run: run.id,
    stored: 0,
    duplicates: 0,
    forgotten: 0,
    conflicts: [],
    skipped: [],
    redacted: [],
    notices: [],
  };
  const scopes = new Set<string>();
  for await (const batch of batches<Incoming<Ready>>(paced(records), BATCH_WEIGHT, weigh)) {
    const ready = batch.filter((record) => "prepared" in record);
    const written = ready.map(({ prepared }) => prepared.memory.scope);
    const admissions = await database.write(written, async (writer) => {
      const admit = await admitter(
        writer,
        ready.map(({ prepared }) => prepared),
      );
      const decided: Admission[] = [];
      for await (const { prepared } of paced(ready)) {
        const admission = await admit(prepared);
        decided.push(admission === "store" ? await admitSources(writer, prepared) : admission);
        if (decided.at(-1) === "store") await writer.insert(prepared, prepared.passages);
      }
      return decided;
    });
    for (const [index, record] of ready.entries()) {
      scopes.add(record.prepared.memory.scope);
      tally(receipt, record, admissions[index]);
    }
    for (const record of batch) {
      if ("skip" in record)
        receipt.skipped.push({ position: record.position, place: record.place, reason: record.skip });
    }
    upkeep.finishInBackground([...new Set(ready.map(({ prepared }) => prepared.memory.scope))]);
    await run.report({ task: "Importing", done: batch[batch.length - 1].position, unit: "items" });
    await breathe();
  }
  receipt.notices.push(...(await upkeep.finish([...scopes], run.report, run.signal)));
  return receipt;
}

async function admitSources(reader: Reader, { memory, sources }: Prepared): Promise<Admission> {
  for (const { id } of sources) {
    if (!(await reader.get(memory.scope, id))) return { conflict: `It rests on ${id}, which is missing.` };
  }
  return "store";
}

export function weigh(record: Incoming): number {
  return Math.max(LEAST_WEIGHT, "prepared" in record ? record.prepared.memory.text.length : 0);
}

function tally(
  receipt: ImportReceipt,
  record: Incoming & { prepared: Prepared },
  admission: Admission,
): void {
  if (admission === "duplicate") receipt.duplicates++;
  else if (admission === "forgotten") receipt.forgotten++;
  else if (admission !== "store") {
    const { conflict: reason, id } = admission;
    receipt.conflicts.push({ position: record.position, place: record.place, reason, id });
  } else {
    receipt.stored++;
    for (const { rule, count } of record.prepared.redacted) {
      const known = receipt.redacted.find((each) => each.rule === rule);
      if (known) known.count += count;
      else receipt.redacted.push({ rule, count });
    }
  }
}
