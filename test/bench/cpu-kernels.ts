// Kernels that wgsl_reflect can run too, at sizes that take it about a second.
export const kernels: Record<string, string> = {
  saxpy: `
    @group(0) @binding(0) var<storage, read> x: array<f32>;
    @group(0) @binding(1) var<storage, read_write> y: array<f32>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) g: vec3u) {
      if (g.x < arrayLength(&y)) { y[g.x] = 2.5 * x[g.x] + y[g.x]; }
    }
    //@ x = random(65536)
    //@ y = random(65536)
    //@ run main threads 65536`,
  "tiled matmul": `
    const N = 64u;
    const T = 8u;
    @group(0) @binding(0) var<storage, read> a: array<f32>;
    @group(0) @binding(1) var<storage, read> b: array<f32>;
    @group(0) @binding(2) var<storage, read_write> c: array<f32>;
    var<workgroup> ta: array<f32, 64>;
    var<workgroup> tb: array<f32, 64>;
    @compute @workgroup_size(8, 8)
    fn main(@builtin(global_invocation_id) g: vec3u, @builtin(local_invocation_id) l: vec3u) {
      var acc = 0.0;
      for (var t = 0u; t < N / T; t++) {
        ta[l.y * T + l.x] = a[g.y * N + t * T + l.x];
        tb[l.y * T + l.x] = b[(t * T + l.y) * N + g.x];
        workgroupBarrier();
        for (var k = 0u; k < T; k++) { acc += ta[l.y * T + k] * tb[k * T + l.x]; }
        workgroupBarrier();
      }
      c[g.y * N + g.x] = acc;
    }
    //@ a = random(4096)
    //@ b = random(4096)
    //@ c = zeros(4096)
    //@ run main threads 64, 64`,
  reduction: `
    @group(0) @binding(0) var<storage, read> src: array<u32>;
    @group(0) @binding(1) var<storage, read_write> dst: array<u32>;
    var<workgroup> part: array<u32, 64>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) g: vec3u, @builtin(local_invocation_index) l: u32, @builtin(workgroup_id) w: vec3u) {
      part[l] = src[g.x];
      workgroupBarrier();
      for (var s = 32u; s > 0u; s = s >> 1u) {
        if (l < s) { part[l] = part[l] + part[l + s]; }
        workgroupBarrier();
      }
      if (l == 0u) { dst[w.x] = part[0]; }
    }
    //@ src = random(16384)
    //@ dst = zeros(256)
    //@ run main threads 16384`,
  histogram: `
    @group(0) @binding(0) var<storage, read> src: array<u32>;
    @group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>, 16>;
    var<workgroup> loc: array<atomic<u32>, 16>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) g: vec3u, @builtin(local_invocation_index) l: u32) {
      if (g.x < arrayLength(&src)) { atomicAdd(&loc[src[g.x] % 16u], 1u); }
      workgroupBarrier();
      if (l < 16u) { atomicAdd(&bins[l], atomicLoad(&loc[l])); }
    }
    //@ src = random(65536)
    //@ bins = 0
    //@ run main threads 65536`,
  "n-body": `
    struct Body { position: vec3f, mass: f32, velocity: vec3f }
    @group(0) @binding(0) var<storage, read> before: array<Body>;
    @group(0) @binding(1) var<storage, read_write> after: array<Body>;
    fn pull(at: vec3f, other: Body) -> vec3f {
      let d = other.position - at;
      let inverse = inverseSqrt(dot(d, d) + 0.01);
      return d * (other.mass * inverse * inverse * inverse);
    }
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) g: vec3u) {
      let body = before[g.x];
      var force = vec3f(0.0);
      for (var k = 0u; k < 256u; k++) { force += pull(body.position, before[k]); }
      after[g.x].velocity = body.velocity + force * 0.001;
      after[g.x].position = body.position + body.velocity * 0.01;
      after[g.x].mass = body.mass;
    }
    //@ before = random(256)
    //@ after = zeros(256)
    //@ run main threads 256`,
  skinning: `
    struct Vertex { position: vec4f, normal: vec4f, weights: vec2f }
    @group(0) @binding(0) var<storage, read> vertices: array<Vertex>;
    @group(0) @binding(1) var<storage, read> bones: array<mat4x4f>;
    @group(0) @binding(2) var<storage, read_write> skinned: array<vec4f>;
    fn blend(v: vec4f, weights: vec2f, bone: u32) -> vec4f {
      return (bones[bone] * v) * weights.x + (bones[(bone + 1u) % 16u] * v) * weights.y;
    }
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) g: vec3u) {
      let vertex = vertices[g.x];
      skinned[2u * g.x] = blend(vertex.position, vertex.weights, g.x % 16u);
      skinned[2u * g.x + 1u] = normalize(blend(vertex.normal, vertex.weights, g.x % 16u));
    }
    //@ vertices = random(8192)
    //@ bones = random(16)
    //@ skinned = zeros(16384)
    //@ run main threads 8192`,
  "ray march": `
    struct Ray { origin: vec3f, direction: vec3f }
    @group(0) @binding(0) var<storage, read_write> depths: array<f32>;
    fn box(p: vec3f, size: vec3f) -> f32 { return length(max(abs(p) - size, vec3f(0.0))); }
    fn scene(p: vec3f) -> f32 { return min(length(p - vec3f(1.0, 0.0, 4.0)) - 1.0, box(p - vec3f(-1.0, 0.0, 4.0), vec3f(0.7))); }
    fn march(ray: Ray) -> f32 {
      var t = 0.0;
      for (var n = 0; n < 12; n++) { t += scene(ray.origin + ray.direction * t); }
      return t;
    }
    @compute @workgroup_size(8, 8)
    fn main(@builtin(global_invocation_id) g: vec3u) {
      let direction = normalize(vec3f(f32(g.x) / 32.0 - 1.0, f32(g.y) / 32.0 - 1.0, 1.0));
      depths[g.y * 64u + g.x] = march(Ray(vec3f(0.0), direction));
    }
    //@ depths = zeros(4096)
    //@ run main threads 64, 64`,
  "hashed sort": `
    @group(0) @binding(0) var<storage, read_write> medians: array<u32>;
    fn hash(x: u32) -> u32 { let y = (x * 1021u + 77u) % 65521u; return y ^ (y >> 5u); }
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) g: vec3u) {
      var items: array<u32, 9>;
      for (var k = 0u; k < 9u; k++) { items[k] = hash(g.x * 9u + k); }
      for (var a = 0u; a < 5u; a++) {
        for (var b = a + 1u; b < 9u; b++) {
          let low = min(items[a], items[b]);
          items[b] = max(items[a], items[b]);
          items[a] = low;
        }
      }
      medians[g.x] = items[4];
    }
    //@ medians = zeros(4096)
    //@ run main threads 4096`,
  particles: `
    struct Particle { position: vec2f, velocity: vec2f, colour: vec4f }
    struct World { gravity: vec2f, dt: f32, drag: f32 }
    @group(0) @binding(0) var<storage, read_write> particles: array<Particle>;
    @group(0) @binding(1) var<uniform> world: World;
    fn bounced(position: vec2f, velocity: vec2f) -> vec2f {
      if (length(position) > 1.0) { return reflect(velocity, normalize(position)); }
      return velocity;
    }
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) g: vec3u) {
      let p = particles[g.x];
      let velocity = bounced(p.position, (p.velocity + world.gravity * world.dt) * world.drag);
      particles[g.x].velocity = velocity;
      particles[g.x].position = p.position + velocity * world.dt;
      particles[g.x].colour = mix(p.colour, vec4f(1.0), clamp(length(velocity), 0.0, 1.0));
    }
    //@ particles = random(16384)
    //@ world = { gravity: [0, -1], dt: 0.01, drag: 0.99 }
    //@ run main threads 16384`,
  blur: `
    @group(0) @binding(0) var<storage, read> image: array<vec4f>;
    @group(0) @binding(1) var<storage, read_write> blurred: array<vec4f>;
    fn pixel(x: i32, y: i32) -> vec4f { return image[clamp(y, 0, 95) * 96 + clamp(x, 0, 95)]; }
    @compute @workgroup_size(8, 8)
    fn main(@builtin(global_invocation_id) g: vec3u) {
      var sum = vec4f(0.0);
      for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) { sum += pixel(i32(g.x) + x, i32(g.y) + y); }
      }
      blurred[g.y * 96u + g.x] = sum / 9.0;
    }
    //@ image = random(9216)
    //@ blurred = zeros(9216)
    //@ run main threads 96, 96`,
  cloth: `
    struct Node { position: vec3f, inverseMass: f32, velocity: vec3f }
    struct Spring { rest: f32, stiffness: f32, damping: f32 }
    @group(0) @binding(0) var<storage, read> nodes: array<Node>;
    @group(0) @binding(1) var<storage, read_write> velocities: array<vec4f>;
    fn tension(own: Node, other: Node, spring: Spring) -> vec3f {
      let apart = other.position - own.position;
      let along = normalize(apart);
      let closing = dot(other.velocity - own.velocity, along);
      return along * (spring.stiffness * (length(apart) - spring.rest) + spring.damping * closing);
    }
    @compute @workgroup_size(8, 8)
    fn main(@builtin(global_invocation_id) g: vec3u) {
      let at = g.y * 64u + g.x;
      let own = nodes[at];
      let spring = Spring(0.1, 40.0, 0.5);
      var force = vec3f(0.0, -9.8, 0.0);
      if (g.x > 0u) { force += tension(own, nodes[at - 1u], spring); }
      if (g.x < 63u) { force += tension(own, nodes[at + 1u], spring); }
      if (g.y > 0u) { force += tension(own, nodes[at - 64u], spring); }
      if (g.y < 63u) { force += tension(own, nodes[at + 64u], spring); }
      velocities[at] = vec4f(own.velocity + force * own.inverseMass * 0.01, 0.0);
    }
    //@ nodes = random(4096)
    //@ velocities = zeros(4096)
    //@ run main threads 64, 64`,
  "light culling": `
    struct Light { centre: vec3f, radius: f32, colour: vec3f }
    struct Box { low: vec3f, high: vec3f }
    struct Cluster { colour: vec3f, lights: u32 }
    @group(0) @binding(0) var<storage, read> lights: array<Light>;
    @group(0) @binding(1) var<storage, read_write> clusters: array<Cluster>;
    fn boxOf(cell: vec3u) -> Box { let low = vec3f(cell) / 8.0; return Box(low, low + vec3f(0.125)); }
    fn gap(box: Box, point: vec3f) -> f32 { return distance(point, clamp(point, box.low, box.high)); }
    @compute @workgroup_size(4, 4, 4)
    fn main(@builtin(global_invocation_id) g: vec3u) {
      let box = boxOf(g);
      var colour = vec3f(0.0);
      var count = 0u;
      for (var k = 0u; k < 96u; k++) {
        let light = lights[k];
        let away = gap(box, light.centre);
        if (away < light.radius) { colour += light.colour * (1.0 - away / light.radius); count += 1u; }
      }
      clusters[(g.z * 8u + g.y) * 8u + g.x] = Cluster(colour, count);
    }
    //@ lights = random(96)
    //@ clusters = zeros(512)
    //@ run main threads 8, 8, 8`,
};
