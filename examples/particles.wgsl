// Particles fall and bounce off the floor at y = 0, by semi-implicit Euler steps.

//@ world = { gravity: [0, -10, 0], dt: 0.01, bounce: 0.5 }

//@ case free fall
//@ particles = zeros(1000)
// A field of an array's elements is a target too. Padding is never typed.
//@ particles.position = map(_, vec3f(f32(i), 100, 0))
//@ particles.velocity = random(_, -1, 1)
//@ run advance over particles times 50
//@ expect particles.velocity = map(_, particles[i].velocity + 0.5 * world.gravity) within 1e-4
// After n steps, gravity has added dt² × n (n + 1) / 2 to the way.
//@ expect particles.position = map(_, particles[i].position + 0.5 * particles[i].velocity + 0.1275 * world.gravity) within 1e-4
//@ expect particles.bounces = 0

//@ case a bounce halves the speed
//@ particles = [{ position: [0, 0.01, 0], velocity: [1, -3.9, 0], bounces: 0 }]
//@ run advance over particles
//@ expect particles[0] = { position: [0.01, 0.015, 0], velocity: [1, 2, 0], bounces: 1 }

//@ case none falls through the floor
//@ particles = zeros(300)
//@ particles.position = random(_, 0, 2)
//@ run advance over particles times 200
//@ expect particles.position.y = map(_, abs(now(particles)[i].position.y))

struct Particle {
  position: vec3f,
  bounces: u32,
  velocity: vec3f,
}

struct World {
  gravity: vec3f,
  dt: f32,
  // The share of its speed that a particle keeps.
  bounce: f32,
}

@group(0) @binding(0) var<uniform> world: World;
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>;

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= arrayLength(&particles)) { return; }
  var p = particles[id.x];
  p.velocity += world.gravity * world.dt;
  p.position += p.velocity * world.dt;
  if (p.position.y < 0) {
    p.position.y *= -world.bounce;
    p.velocity.y *= -world.bounce;
    p.bounces++;
  }
  particles[id.x] = p;
}
