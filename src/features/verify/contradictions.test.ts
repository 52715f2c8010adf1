import { describe, expect, it } from "vitest";
import { findContradictions } from "./contradictions.ts";

const on = (page, text) => ({ text, subject: page, group: page });

/** Calls every pair a contradiction, as real models nearly do, and counts its calls. */
function eager() {
  const entailer = {
    id: "scripted",
    calls: 0,
    async entail() {
      entailer.calls++;
      return { entails: 0, contradicts: 0.99 };
    },
  };
  return entailer;
}

describe("findContradictions", () => {
  const reworded = [on("zstd", "It is a lossless algorithm."), on("Formats", "zstd is a lossy algorithm.")];

  it("returns the statements as they were given", async () => {
    const [first, second] = reworded.map((statement, line) => ({ ...statement, line }));
    expect(await findContradictions([first, second], eager())).toEqual({
      contradictions: [{ first, second, score: 0.99 }],
      notices: [],
    });
  });

  it.each([
    ["subject", on("gzip", "The default level is 6."), on("zstd", "The default level is 3.")],
    ["named subject", on("xz", "gzip stores a CRC32."), on("gzip", "xz stores a CRC64.")],
    ["attribute", on("lz4", "It compresses at 740 MB/s."), on("Speed", "lz4 decompresses at 4500 MB/s.")],
    ["condition", on("gzip", "It deletes its input."), on("Flags", "gzip keeps its input with --keep.")],
    ["setting", on("xz", "Level 6 needs 94 MiB."), on("Memory", "At level 9 xz needs 674 MiB.")],
  ])("never reads a pair with another %s", async (_, first, second) => {
    const entailer = eager();
    expect((await findContradictions([first, second], entailer)).contradictions).toEqual([]);
    expect(entailer.calls).toBe(0);
  });

  it("does not compare a group with itself", async () => {
    const statements = reworded.map((statement) => ({ ...statement, group: "one" }));
    expect((await findContradictions(statements, eager())).contradictions).toEqual([]);
  });

  it("finds another number without a model, and says what it left unread", async () => {
    const plain = [on("gzip", "The default level is 6."), on("Levels", "The default level of gzip is 9.")];
    expect(await findContradictions([...plain, ...reworded], undefined)).toEqual({
      contradictions: [{ first: plain[0], second: plain[1], score: null }],
      notices: [expect.stringMatching(/No entailment model.*: 1\./)],
    });
  });

  it("finds a pair among thousands, within its limit of calls", async () => {
    const crowd = Array.from({ length: 3000 }, (_, n) =>
      on(`Page ${n}`, `tool${n >> 1} is a ${n % 2 ? "lossy" : "lossless"} algorithm.`),
    );
    const plain = [on("gzip", "It is a free algorithm."), on("Licences", "gzip is not a free algorithm.")];
    const entailer = eager();
    const found = await findContradictions([...crowd, ...plain], entailer, { maxModelCalls: 10 });
    expect(found.contradictions).toContainEqual({ first: plain[0], second: plain[1], score: null });
    expect([entailer.calls, found.notices]).toEqual([10, [expect.stringContaining("limit of 10")]]);
  });
});
