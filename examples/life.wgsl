// Conway's Game of Life on a board whose edges wrap around. Each generation reads one buffer and writes the other.

// Lines above the first case are shared by all.
//@ size = [13, 10]
//@ next = zeros([10, 13])

//@ case a blinker turns
//@ cells = map([10, 13], u32(row == 4 && col >= 3 && col <= 5))
//@ run generation over next
//@ expect next = map(_, u32(col == 4 && row >= 3 && row <= 5))

//@ case a glider moves one cell diagonally in four generations
//@ cells = map([10, 13], glider(row, col))
//@ run generation over next times 4 swap cells next
//@ expect next = map(_, glider(row - 1, col - 1))

//@ case and comes home around the edges
//@ cells = map([10, 13], glider(row, col))
//@ run generation over next times 4 * 130 swap cells next
//@ expect next = cells

@group(0) @binding(0) var<uniform> size: vec2u;
@group(0) @binding(1) var<storage, read> cells: array<u32>;
@group(0) @binding(2) var<storage, read_write> next: array<u32>;

fn cell(x: u32, y: u32) -> u32 {
  return cells[(y % size.y) * size.x + x % size.x];
}

@compute @workgroup_size(8, 8)
fn generation(@builtin(global_invocation_id) id: vec3u) {
  if (any(id.xy >= size)) { return; }
  // Adding the size first keeps the step to the left and up from going below zero.
  let corner = id.xy + size - 1;
  var block = 0u;
  for (var k = 0u; k < 9; k++) { block += cell(corner.x + k % 3, corner.y + k / 3); }
  let alive = cell(id.x, id.y) == 1;
  next[id.y * size.x + id.x] = u32(block == 3 || (alive && block == 4));
}

// . # .
// . . #
// # # #
fn glider(row: u32, col: u32) -> u32 {
  return u32((row == 0 && col == 1) || (row == 1 && col == 2) || (row == 2 && col < 3));
}
