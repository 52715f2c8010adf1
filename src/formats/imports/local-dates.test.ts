import { expect, test } from "vitest";
import { toDigits } from "./local-dates.ts";

test.each("ar da de el en-GB es fi fr hi id it ja ko nb nl pt ru sv tr uk zh zh-TW".split(" "))(
  "a long date in %s is read in every month, at every hour",
  (locale) => {
    const format = new Intl.DateTimeFormat(locale, {
      dateStyle: "long",
      timeStyle: "short",
      hourCycle: "h12",
      timeZone: "UTC",
    });
    for (let hour = 0; hour < 24; hour++) {
      const written = format.format(Date.UTC(2026, hour % 12, 14, hour, 30));
      expect(toDigits(written), written).toBe(
        `2026-${(hour % 12) + 1}-14 ${String(hour).padStart(2, "0")}:30:00`,
      );
    }
  },
);
