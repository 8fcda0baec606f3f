// Parquet's hybrid of repeated and bit-packed runs, which holds levels, dictionary codes and booleans.

/** A decoder's place in its input. The caller provides the memory. */
@unmanaged
class Hybrid {
  next: usize;
  end: usize;
  width: u32;
  /** Values left in the current run. */
  left: u32;
  isPacked: u32;
  /** The repeated value, or in a packed run the address of the group of eight that holds the next value. */
  current: u32;
  /** How many values of that group have been read. */
  used: u32;
}

export function startHybrid(state: usize, input: usize, length: usize, width: u32): void {
  const run = changetype<Hybrid>(state);
  run.next = input;
  run.end = input + length;
  run.width = width;
  run.left = 0;
}

/** Starts on bare packed values, with no run header. */
export function startPacked(state: usize, input: usize, length: usize, width: u32): void {
  startHybrid(state, input, length, width);
  enterPacked(changetype<Hybrid>(state), u32.MAX_VALUE);
}

/** The last run may claim more values than it has bytes for. */
function enterPacked(run: Hybrid, groups: u32): void {
  const bytes = min<u64>(u64(groups) * run.width, run.end - run.next);
  run.left = u32(min<u64>(run.width === 0 ? u64(groups) * 8 : (bytes * 8) / run.width, u32.MAX_VALUE));
  run.isPacked = 1;
  run.current = u32(run.next);
  run.used = 0;
  run.next += usize(bytes);
}

/** Moves to the next run that has a value. False at the end of the input. */
function enterRun(run: Hybrid): bool {
  while (run.left === 0) {
    let header: u32 = 0;
    for (let shift: u32 = 0; ; shift += 7) {
      if (run.next >= run.end || shift > 28) return false;
      const byte: u32 = load<u8>(run.next++);
      header |= (byte & 0x7f) << shift;
      if (byte < 0x80) break;
    }
    if (header & 1) {
      enterPacked(run, header >> 1);
      continue;
    }
    const bytes = (run.width + 7) >> 3;
    if (bytes > u32(run.end - run.next)) return false;
    run.current = u32(load<u64>(run.next) & ((u64(1) << (8 * bytes)) - 1));
    run.isPacked = 0;
    run.left = header >> 1;
    run.next += bytes;
  }
  return true;
}

/** Passes over `count` values if one run shows them all to be `value`. */
export function skipRunOf(state: usize, count: u32, value: u32): bool {
  const run = changetype<Hybrid>(state);
  if (!enterRun(run) || run.isPacked || run.current !== value || run.left < count) return false;
  run.left -= count;
  return true;
}

/** Writes `count` values of `size` 1 or 4 bytes. False if the input ends first, or if a value exceeds `most`. */
export function readHybrid(state: usize, output: usize, size: u32, count: u32, most: u32): bool {
  const run = changetype<Hybrid>(state);
  return size === 1 ? read<u8>(run, output, count, u8(most)) : read<u32>(run, output, count, most);
}

function read<T>(run: Hybrid, output: usize, count: u32, most: T): bool {
  const end = output + sizeof<T>() * count;
  for (let to = output; to < end; ) {
    if (!enterRun(run)) return false;
    const taken = min<u32>(run.left, u32((end - to) / sizeof<T>()));
    const next = to + sizeof<T>() * taken;
    if (run.isPacked) unpack<T>(run, to, next);
    else for (let at = to; at < next; at += 16) v128.store(at, v128.splat<T>(<T>run.current));
    run.left -= taken;
    to = next;
  }
  v128.store(end, i32x4.splat(0));
  let largest = i32x4.splat(0);
  for (let at = output; at < end; at += 16) largest = v128.max<T>(largest, v128.load(at));
  return !v128.any_true(v128.gt<T>(largest, v128.splat<T>(most)));
}

/** A value and its offset within a byte must fit one 32-bit lane. */
const WIDEST_IN_LANES: u32 = 25;

function unpack<T>(run: Hybrid, output: usize, end: usize): void {
  const width = run.width;
  const groupBytes: usize = 8 * sizeof<T>();
  let to = output;
  while (to < end) {
    if (run.used === 0 && end - to >= groupBytes && width > 0 && width <= WIDEST_IN_LANES) {
      const groups = u32((end - to) / groupBytes);
      if (sizeof<T>() === 1) unpackBytes(run.current, to, groups, width);
      else unpackWords(run.current, to, groups, width);
      run.current += groups * width;
      to += groupBytes * groups;
      continue;
    }
    const bit = run.used * width;
    store<T>(to, <T>((load<u64>(run.current + (bit >> 3)) >> (bit & 7)) & ((u64(1) << width) - 1)));
    to += sizeof<T>();
    run.used = (run.used + 1) & 7;
    if (run.used === 0) run.current += width;
  }
}

// wasm cannot shift each lane by its own amount, but it can multiply. So a plan for each width says which bytes go to
// each of eight lanes, and then gives the factor that moves each value to the top of its lane.
const WORD_PLANS = memory.data(64 * 26, 16);
const BYTE_PLANS = memory.data(32 * 9, 16);

function unpackWords(input: usize, output: usize, groups: u32, width: u32): void {
  const plan = WORD_PLANS + 64 * width;
  for (let lane: u32 = 0; lane < 8 && load<u32>(plan, 60) === 0; lane++) {
    const bit = lane * width;
    const byte = (bit >> 3) - (lane < 4 ? 0 : width >> 1);
    store<u32>(plan + 4 * lane, 0x03020100 + 0x01010101 * byte);
    store<u32>(plan + 4 * lane, 1 << (32 - width - (bit & 7)), 32);
  }
  const lowBytes = v128.load(plan);
  const highBytes = v128.load(plan, 16);
  const lowFactors = v128.load(plan, 32);
  const highFactors = v128.load(plan, 48);
  for (const end = output + 32 * groups; output < end; input += width, output += 32) {
    const low = i32x4.mul(i8x16.swizzle(v128.load(input), lowBytes), lowFactors);
    const high = i32x4.mul(i8x16.swizzle(v128.load(input + (width >> 1)), highBytes), highFactors);
    v128.store(output, i32x4.shr_u(low, 32 - width));
    v128.store(output, i32x4.shr_u(high, 32 - width), 16);
  }
}

function unpackBytes(input: usize, output: usize, groups: u32, width: u32): void {
  const plan = BYTE_PLANS + 32 * width;
  for (let lane: u32 = 0; lane < 8 && load<u16>(plan, 30) === 0; lane++) {
    const bit = lane * width;
    store<u16>(plan + 2 * lane, 0x0100 + 0x0101 * (bit >> 3));
    store<u16>(plan + 2 * lane, u32(1) << (16 - width - (bit & 7)), 16);
  }
  const bytes = v128.load(plan);
  const factors = v128.load(plan, 16);
  for (const end = output + 8 * groups; output < end; input += width, output += 8) {
    const values = i16x8.shr_u(i16x8.mul(i8x16.swizzle(v128.load(input), bytes), factors), 16 - width);
    v128.store64_lane(output, i8x16.narrow_i16x8_u(values, values), 0);
  }
}
