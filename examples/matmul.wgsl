// c = a × b for row-major matrices of any size. A workgroup loads a tile of each into its own memory,
// so that a value is read from the buffer once a tile and not once a product.

//@ case 2 × 3 by 3 × 2
//@ size = { m: 2, k: 3, n: 2 }
//@ a = [[1, 2, 3], [4, 5, 6]]
//@ b = [[7, 8], [9, 10], [11, 12]]
//@ c = zeros([2, 2])
//@ run matmul over c
//@ expect c = [[58, 64], [139, 154]]

//@ case sizes that are no multiple of the tile
//@ size = { m: 37, k: 50, n: 21 }
//@ a = random([37, 50], -1, 1)
//@ b = random([50, 21], -1, 1)
//@ c = zeros([37, 21])
//@ run matmul over c
//@ expect c = map(_, row_times_column(row, col))

const TILE = 16u;

struct Size { m: u32, k: u32, n: u32 }

@group(0) @binding(0) var<uniform> size: Size;
@group(0) @binding(1) var<storage, read> a: array<f32>;
@group(0) @binding(2) var<storage, read> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;

var<workgroup> tile_a: array<array<f32, TILE>, TILE>;
var<workgroup> tile_b: array<array<f32, TILE>, TILE>;

@compute @workgroup_size(TILE, TILE)
fn matmul(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) lane: vec3u) {
  let row = id.y;
  let col = id.x;
  var sum = 0.0;
  for (var start = 0u; start < size.k; start += TILE) {
    // Zeros fill the part of a tile that hangs over the edge.
    var from_a = 0.0;
    var from_b = 0.0;
    if (row < size.m && start + lane.x < size.k) { from_a = a[row * size.k + start + lane.x]; }
    if (start + lane.y < size.k && col < size.n) { from_b = b[(start + lane.y) * size.n + col]; }
    tile_a[lane.y][lane.x] = from_a;
    tile_b[lane.y][lane.x] = from_b;
    workgroupBarrier();

    for (var k = 0u; k < TILE; k++) { sum += tile_a[lane.y][k] * tile_b[k][lane.x]; }
    // No invocation may load the next tiles while another still reads these.
    workgroupBarrier();
  }
  if (row < size.m && col < size.n) { c[row * size.n + col] = sum; }
}

fn row_times_column(row: u32, col: u32) -> f32 {
  var sum = 0.0;
  for (var k = 0u; k < size.k; k++) { sum += a[row * size.k + k] * b[k * size.n + col]; }
  return sum;
}
