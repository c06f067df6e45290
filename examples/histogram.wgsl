// Counts samples between 0 and 1 into bins. Each workgroup counts in its own memory first,
// so that the buffer sees one atomic for each bin and workgroup, not one for each sample.

//@ case samples outside the range go to the outer bins
//@ samples = [-3, 0, 0.05, 0.5, 0.51, 0.99, 1, 7]
//@ run count over samples
//@ expect bins = [3, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 3]

//@ case a skewed distribution
//@ samples = random(5000, 0, 1)
// A later line can refine an earlier one.
//@ samples = map(_, samples[i] * samples[i])
//@ run count over samples
//@ expect bins = map(_, serial_count(i))

const BINS = 16u;

@group(0) @binding(0) var<storage, read> samples: array<f32>;
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>, BINS>;

// Workgroup memory starts as zeros.
var<workgroup> local_bins: array<atomic<u32>, BINS>;

fn bin_of(value: f32) -> u32 {
  return min(u32(saturate(value) * f32(BINS)), BINS - 1);
}

@compute @workgroup_size(128)
fn count(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
  if (id.x < arrayLength(&samples)) { atomicAdd(&local_bins[bin_of(samples[id.x])], 1); }
  workgroupBarrier();
  if (lane < BINS) { atomicAdd(&bins[lane], atomicLoad(&local_bins[lane])); }
}

fn serial_count(bin: u32) -> u32 {
  var found = 0u;
  for (var k = 0u; k < arrayLength(&samples); k++) { found += u32(bin_of(samples[k]) == bin); }
  return found;
}
