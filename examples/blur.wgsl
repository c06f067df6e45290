// A separable 5 × 5 Gaussian blur: one pass along the rows and one down the columns.
// For a picture of your own, write `source = file("photo.png")`.

//@ case a point spreads along its row
//@ source = map([3, 7], vec4f(f32(row == 1 && col == 3)))
//@ direction = [1, 0]
//@ run blur over blurred
//@ expect blurred = map(_, vec4f(f32(row == 1) * array(0.0, 1, 4, 6, 4, 1, 0)[col] / 16))

//@ case two passes equal the square filter
//@ source = random([45, 70], 0, 1)
// `swap` makes the first pass's result the second's source. The last result ends in `blurred`.
//@ run blur over blurred times 2 swap source blurred with direction = vec2i(vec2u(1 - pass, pass))
//@ expect blurred = map(_, square_filter(vec2i(vec2u(col, row))))

const WEIGHTS = array(0.0625, 0.25, 0.375, 0.25, 0.0625);

@group(0) @binding(0) var<uniform> direction: vec2i;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var blurred: texture_storage_2d<rgba32float, write>;

// Past the edge, the nearest texel stands in.
fn texel(at: vec2i) -> vec4f {
  return textureLoad(source, clamp(at, vec2i(0), vec2i(textureDimensions(source)) - 1), 0);
}

@compute @workgroup_size(8, 8)
fn blur(@builtin(global_invocation_id) id: vec3u) {
  if (any(id.xy >= textureDimensions(blurred))) { return; }
  var sum = vec4f(0);
  for (var k = 0; k < 5; k++) { sum += WEIGHTS[k] * texel(vec2i(id.xy) + (k - 2) * direction); }
  textureStore(blurred, id.xy, sum);
}

fn square_filter(at: vec2i) -> vec4f {
  var sum = vec4f(0);
  for (var y = 0; y < 5; y++) {
    for (var x = 0; x < 5; x++) { sum += WEIGHTS[x] * WEIGHTS[y] * texel(at + vec2i(x, y) - 2); }
  }
  return sum;
}
