// y = a * x + y, one invocation an element. The `//@` lines give inputs, steps and expected results.
// Delete them all and it still runs, on guessed inputs.

//@ case five numbers
//@ a = 2
//@ x = [1, 2, 3, 4, 5]
//@ y = [10, 20, 30, 40, 50]
//@ run saxpy over y
//@ expect y = [12, 24, 36, 48, 60]

//@ case many workgroups, the last one partly idle
//@ a = 2.5
//@ x = random(10000, -1, 1)
//@ y = random(10000, -1, 1)
//@ run saxpy over y
// On the right of `expect`, a name means that input as it was before any step.
//@ expect y = map(_, a * x[i] + y[i]) within 1e-6

@group(0) @binding(0) var<uniform> a: f32;
@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;

@compute @workgroup_size(64)
fn saxpy(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= arrayLength(&y)) { return; }
  y[id.x] = a * x[id.x] + y[id.x];
}
