// A bitonic sort of any number of keys, one dispatch for each layer of the network.
// All comparisons put the smaller key first, so keys past the end need no padding: they would never move.

//@ case seven keys
//@ keys = [5, 3, 8, 1, 9, 2, 7]
// Up to 2^n keys take n (n + 1) / 2 layers. `with` gives each pass its own uniform.
//@ run exchange over keys times 6 with mask = layer_mask(pass)
//@ expect keys = [1, 2, 3, 5, 7, 8, 9]

//@ case a shuffle of 0 to 999
//@ keys = map(1000, (i * 337 + 11) % 1000)
//@ run exchange over keys times 55 with mask = layer_mask(pass)
//@ expect keys = range(_)

//@ case random keys end in order
//@ keys = random(500, 0, 100)
//@ run exchange over keys times 45 with mask = layer_mask(pass)
//@ expect keys = map(_, max(now(keys)[i], now(keys)[max(i, 1) - 1]))

@group(0) @binding(0) var<uniform> mask: u32;
@group(0) @binding(1) var<storage, read_write> keys: array<u32>;

@compute @workgroup_size(64)
fn exchange(@builtin(global_invocation_id) id: vec3u) {
  let partner = id.x ^ mask;
  // The lower index of a pair does the work.
  if (partner <= id.x) { return; }
  if (partner >= arrayLength(&keys)) { return; }
  let a = keys[id.x];
  let b = keys[partner];
  keys[id.x] = min(a, b);
  keys[partner] = max(a, b);
}

// What the host would compute: 1; 3, 1; 7, 2, 1; 15, 4, 2, 1; ...
// Each stage first mirrors a block, then halves the distance down to neighbours.
fn layer_mask(layer: u32) -> u32 {
  var stage = 1u;
  var rest = layer;
  while (rest >= stage) {
    rest -= stage;
    stage++;
  }
  return select(1u << (stage - 1 - rest), (1u << stage) - 1, rest == 0);
}
