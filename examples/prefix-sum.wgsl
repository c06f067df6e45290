// An inclusive prefix sum of up to 64 × 64 numbers in three steps: scan each block, scan the blocks' totals,
// and add to each block the total of those before it.

//@ case ones count up
//@ data = fill(1000, 1)
//@ totals = zeros(16)
//@ run scan_blocks over data
// An `expect` between steps checks the state at that place.
//@ expect data = map(_, i % BLOCK + 1)
//@ expect totals[15] = 1000 - 15 * BLOCK
//@ run scan_totals workgroups 1
//@ run add_totals over data
//@ expect data = map(_, i + 1)

//@ case random values
//@ data = random(3000, 0, 100)
//@ totals = zeros(47)
//@ run scan_blocks over data
//@ run scan_totals workgroups 1
//@ run add_totals over data
// `now(data)` is the present state, and `data` the input.
//@ expect data[0] = data[0]
//@ expect data[2999] = now(totals)[46]
//@ expect data = map(_, serial_sum(i))

const BLOCK = 64u;

@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: array<u32>;

var<workgroup> sums: array<u32, BLOCK>;

// Hillis and Steele's scan: in each round, a lane adds what stands `gap` places to its left.
fn scan(lane: u32, value: u32) -> u32 {
  var sum = value;
  for (var gap = 1u; gap < BLOCK; gap *= 2) {
    sums[lane] = sum;
    workgroupBarrier();
    if (lane >= gap) { sum += sums[lane - gap]; }
    workgroupBarrier();
  }
  return sum;
}

@compute @workgroup_size(BLOCK)
fn scan_blocks(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(workgroup_id) block: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  var value = 0u;
  if (id.x < arrayLength(&data)) { value = data[id.x]; }
  let sum = scan(lane, value);
  if (id.x < arrayLength(&data)) { data[id.x] = sum; }
  if (lane == BLOCK - 1) { totals[block.x] = sum; }
}

@compute @workgroup_size(BLOCK)
fn scan_totals(@builtin(local_invocation_index) lane: u32) {
  var value = 0u;
  if (lane < arrayLength(&totals)) { value = totals[lane]; }
  let sum = scan(lane, value);
  if (lane < arrayLength(&totals)) { totals[lane] = sum; }
}

@compute @workgroup_size(BLOCK)
fn add_totals(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) block: vec3u) {
  if (id.x >= arrayLength(&data)) { return; }
  if (block.x > 0) { data[id.x] += totals[block.x - 1]; }
}

fn serial_sum(last: u32) -> u32 {
  var sum = 0u;
  for (var k = 0u; k <= last; k++) { sum += data[k]; }
  return sum;
}
