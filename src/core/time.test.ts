import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { localTimestamp, offsetOf, parseTime, periodOf } from "./time.ts";

afterEach(() => vi.unstubAllEnvs());

describe("parseTime", () => {
  it.each([
    ["2026-05-08T13:56:00Z", "2026-05-08T13:56:00Z"],
    ["2026-05-08T13:56:00.000+00:00", "2026-05-08T13:56:00.000+00:00"],
    [" 2026-05-08 ", "2026-05-08T00:00:00Z"],
    ["2026-05-08 13:56", "2026-05-08T13:56:00Z"],
    ["2026-05-08t13:56:07z", "2026-05-08T13:56:07Z"],
    ["2026-05-08T00:30+0900", "2026-05-08T00:30:00+09:00"],
    ["2026-05-08 00:30:00.123456-03", "2026-05-08T00:30:00.123-03:00"],
    ["2026-05-08 13:56:00 UTC", "2026-05-08T13:56:00Z"],
    ["2026/5/8", "2026-05-08T00:00:00Z"],
    ["14-Mar-26", "2026-03-14T00:00:00Z"],
    ["2026-03-14 09:30 CET", "2026-03-14T09:30:00+01:00"],
    ["Sat Mar 14 09:30:00 +0000 2026", "2026-03-14T09:30:00Z"],
    ["2026/05/08T13:56:07.25-0330", "2026-05-08T13:56:07.250-03:30"],
    ["2026-05-08T13:56:00 GMT+9", "2026-05-08T13:56:00+09:00"],
    ["2026-05-08, 1:56 pm", "2026-05-08T13:56:00Z"],
    ["29 March 2026 02:30", "2026-03-29T02:30:00Z"],
    ["8 May 2026", "2026-05-08T00:00:00Z"],
    ["Sept. 3rd, 2026 at 12:05 a.m.", "2026-09-03T00:05:00Z"],
    ["May 8, 2026 1:56\u202fPM", "2026-05-08T13:56:00Z"],
    ["Fri, 08 May 2026 13:56:00 +0530", "2026-05-08T13:56:00+05:30"],
    ["Fri, 08 May 2026 13:56:00 PDT", "2026-05-08T13:56:00-07:00"],
    ["Fri May 08 2026 13:56:00 GMT+0900 (Japan Standard Time)", "2026-05-08T13:56:00+09:00"],
  ])("reads %j whatever the machine's zone", (value, timestamp) => {
    for (const zone of ["Asia/Kathmandu", "Europe/Berlin"]) {
      vi.stubEnv("TZ", zone);
      expect(parseTime(value)).toBe(timestamp);
    }
  });

  it.each([
    ["2026-02-30", "not a real date"],
    ["2026-13-01", "not a real date"],
    ["2026-05-08T25:00", "not a real date"],
    ["2026-05-08 13:00 am", "not a real date"],
    ["room 2026", "not a real date"],
    ["01/02/2024", "which number is the day"],
    ["2026-05-08 13:56 IST", "unknown time zone"],
    ["2026-05-08T13:56+25:00", "unknown time zone"],
    ["", "not a time"],
    ["5 days ago", "not a time"],
    ["May 8", "not a time"],
    ["8 May 2026 to 9 May 2026", "not a real date"],
  ])("refuses %j and says why", (value, problem) => {
    expect(() => parseTime(value)).toThrow(new RegExp(`${problem}.*Write it like`));
  });
});

describe("periodOf", () => {
  it.each([
    ["2026", "2026-01-01", "2027-01-01"],
    ["2026-12", "2026-12-01", "2027-01-01"],
    ["February 2024", "2024-02-01", "2024-03-01"],
    ["2026-05-08", "2026-05-08", "2026-05-09"],
    ["2026-05-08T09:00+09:00", "2026-05-08", "2026-05-08T00:00:00.001Z"],
  ])("gives the whole of %s", (value, since, until) => {
    expect(periodOf(value)).toEqual({ since: Date.parse(since), until: Date.parse(until) });
  });
});

it.each([
  ["UTC", 0],
  ["Asia/Kathmandu", 345],
  ["Pacific/Marquesas", -570],
])("a local timestamp in %s keeps its instant and offset, and parses to itself", (zone, offset) => {
  vi.stubEnv("TZ", zone);
  fc.assert(
    fc.property(fc.integer({ min: 1e12, max: 4e12 }), (ms) => {
      const at = localTimestamp(ms);
      expect([Date.parse(at), offsetOf(at), parseTime(at)]).toEqual([ms, offset, at]);
    }),
    { seed: 1 },
  );
});
