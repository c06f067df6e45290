// WGSL's bit built-ins on one 32-bit word. Results are bit patterns: the caller takes them as i32 or u32.

export function countOneBits(word: number): number {
  let ones = 0;
  for (let rest = word | 0; rest !== 0; rest &= rest - 1) ones++;
  return ones;
}

export function countTrailingZeros(word: number): number {
  return word === 0 ? 32 : 31 - Math.clz32(word & -word);
}

export function firstTrailingBit(word: number): number {
  return word === 0 ? -1 : countTrailingZeros(word);
}

/** For a negative i32 this is the highest 0 bit; a u32 must be passed as a non-negative number. */
export function firstLeadingBit(word: number): number {
  return 31 - Math.clz32(word < 0 ? ~word : word);
}

export function reverseBits(word: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 32; bit++) reversed = (reversed << 1) | ((word >>> bit) & 1);
  return reversed;
}

export function extractBits(word: number, offset: number, count: number, signed: boolean): number {
  const width = Math.min(count, 32 - Math.min(offset, 32));
  if (width === 0) return 0;
  const top = word << (32 - offset - width);
  return signed ? top >> (32 - width) : top >>> (32 - width);
}

export function insertBits(word: number, bits: number, offset: number, count: number): number {
  const width = Math.min(count, 32 - Math.min(offset, 32));
  if (width === 0) return word;
  const mask = (-1 >>> (32 - width)) << offset;
  return (word & ~mask) | ((bits << offset) & mask);
}
