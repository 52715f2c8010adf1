import type { PDFPageProxy } from "unpdf/pdfjs";

/** Text in one font on one baseline. Units are points, from the top left of the page. */
export interface TextRun {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
  font: string;
}

export async function runsOf(page: PDFPageProxy): Promise<TextRun[]> {
  const { items } = await page.getTextContent();
  page.cleanup();
  const drawn = items.flatMap((item) => ("str" in item && item.str.trim() !== "" ? [item] : []));

  // Text that runs another way than the page's own is a watermark, a stamp or the label of an axis.
  const degreesOf = ([a, b]: number[]) => Math.round((Math.atan2(b, a) * 180) / Math.PI / 5) * 5;
  const degrees = commonest(drawn.map(({ transform, str }) => [degreesOf(transform), str.length])) ?? 0;
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  return drawn
    .filter(({ transform }) => degreesOf(transform) === degrees)
    .map(({ str, transform: [, , c, d, x, y], width, fontName }) => {
      const left = x * cos + y * sin;
      const size = Math.abs(d * cos - c * sin);
      return {
        text: str,
        left,
        right: left + width,
        y: page.view[3] + x * sin - y * cos,
        size,
        font: fontName,
      };
    });
}

/** The value with the greatest total weight. */
export function commonest<T>(weighted: [T, number][]): T | undefined {
  const totals = new Map<T, number>();
  for (const [value, weight] of weighted) totals.set(value, (totals.get(value) ?? 0) + weight);
  return [...totals].sort((a, b) => b[1] - a[1])[0]?.[0];
}
