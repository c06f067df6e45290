import assert from "node:assert/strict";
import { useLab } from "../harness/lab.ts";
import { start, storage } from "./check.ts";

const builtins = {
  global: ["global_invocation_id", "vec3u"],
  group: ["workgroup_id", "vec3u"],
  groups: ["num_workgroups", "vec3u"],
  local: ["local_invocation_id", "vec3u"],
  lane: ["local_invocation_index", "u32"],
  index: ["global_invocation_index", "u32"],
  groupIndex: ["workgroup_index", "u32"],
};
const declared = Object.entries(builtins).map(([name, [builtin, type]]) => `@builtin(${builtin}) ${name}: ${type}`);

describe("a grid that is split", () => {
  const lab = useLab({ timeout: 20_000 });

  /** Every invocation counts itself where its index says, if all its ids agree. Returns the submissions. */
  async function check(grid, { struct = false, work = "" } = {}) {
    const count = grid[0] * grid[1] * grid[2] * 4;
    const result = await start(
      lab,
      `${storage("seen", "array<atomic<u32>>")} struct Ids { ${declared} }
       const grid = vec3u(${grid}); const size = vec3u(2, 1, 2);
       fn flat(id: vec3u, extent: vec3u) -> u32 { return id.x + extent.x * (id.y + extent.y * id.z); }
       @compute @workgroup_size(2, 1, 2) fn main(${struct ? "ids: Ids" : declared}) {
         ${struct ? "" : `let ids = Ids(${Object.keys(builtins)});`}
         let agree = all(ids.groups == grid) && all(ids.global == ids.group * size + ids.local) && all(ids.group < grid)
           && ids.lane == flat(ids.local, size) && ids.groupIndex == flat(ids.group, grid)
           && ids.index == flat(ids.global, grid * size);
         ${work}
         atomicAdd(&seen[ids.index], select(100u, 1u, agree));
       }
       //@ seen = zeros(${count})\n//@ run main workgroups ${grid}`,
    );
    assert.ok(result.ok, result.diagnostics[0]?.message);
    const seen = await result.data.scalars(0, "after");
    assert.deepEqual([seen.length, seen.findIndex((times) => times !== 1)], [count, -1]);
    result.release();
    return result;
  }

  for (const grid of [
    [65535, 1, 1],
    [65536, 1, 1],
    [66000, 2, 1],
    [2, 66000, 1],
    [1, 2, 66000],
  ]) {
    // prettier-ignore
    it(`gives ${grid.join(" × ")} workgroups the ids of one dispatch`, async () => {
      const { diagnostics } = await check(grid);
      const warned = diagnostics.some(({ message }) => message.includes("maxComputeWorkgroupsPerDimension"));
      assert.equal(warned, Math.max(...grid) > 65535);
    });
  }

  it("does so for built-ins in a struct", () => check([65537, 1, 2], { struct: true }));

  it("does so where one slow invocation makes it slice and start over", async () => {
    const work = "if ids.index == 5000 { for (var k = ids.lane; k < 1500000; k++) { atomicOr(&seen[0], 0); } }";
    assert.ok((await check([13, 17, 11], { work })).statistics.submissions > 2);
  });
});
