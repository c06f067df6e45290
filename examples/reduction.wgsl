// Sums an array: each workgroup folds its block in a tree, then adds the result to the total with one atomic.

//@ case 0 + 1 + ... + 999
//@ values = range(1000)
//@ run reduce over values
//@ expect total = 499500

//@ case random values, smaller workgroups
//@ BLOCK = 32
//@ values = random(5000, 0, 1000)
//@ run reduce over values
//@ expect total = serial_sum()

// A power of two.
override BLOCK: u32 = 256;

@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;

var<workgroup> partial: array<u32, BLOCK>;

@compute @workgroup_size(BLOCK)
fn reduce(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  // Invocations past the end cannot return, since all must reach the barriers. They bring a zero.
  var value = 0u;
  if (id.x < arrayLength(&values)) { value = values[id.x]; }
  partial[lane] = value;

  for (var half = BLOCK / 2; half > 0; half /= 2) {
    workgroupBarrier();
    if (lane < half) { partial[lane] += partial[lane + half]; }
  }
  if (lane == 0) { atomicAdd(&total, partial[0]); }
}

// A directive can call any function of the file, so the reference is plain WGSL too.
fn serial_sum() -> u32 {
  var sum = 0u;
  for (var k = 0u; k < arrayLength(&values); k++) { sum += values[k]; }
  return sum;
}
