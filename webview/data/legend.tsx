import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { notFiniteColor, type Scale } from "./colors.ts";
import { type Tile, wrongColor } from "./drawing.ts";
import { rounded } from "./subject.ts";

/** What an image's colours stand for. */
export function Legend({ scale: { low, high, ramp }, tile }: { scale: Scale; tile: Tile }): JSX.Element {
  const stops = ramp ? Array.from({ length: 9 }, (_, stop) => ramp(stop / 8)) : ["#000", "#fff"];
  const notFinite = useMemo(() => {
    const { data } = tile.pixels.getContext("2d")!.getImageData(0, 0, tile.picture.width, tile.picture.height);
    return tile.picture.channels.some((values) =>
      values.some((value, k) => !Number.isFinite(value) && data[4 * k + 3] > 0),
    );
  }, [tile]);
  const swatch = (background: string, title: string): JSX.Element => (
    <>
      <i class="swatch" style={{ background }} /> {title}
    </>
  );
  return (
    <span class="legend">
      {rounded(low, 3)} <i class="ramp" style={{ background: `linear-gradient(to right, ${stops.join()})` }} />{" "}
      {rounded(high, 3)}
      {notFinite && swatch(notFiniteColor, "NaN, ∞")}
      {tile.wrong && swatch(wrongColor, "wrong")}
    </span>
  );
}
