import { check, kernel } from "./check.ts";

describe("dependence on order", () => {
  check("a sum", kernel("atomicAdd(&counter, g);"));
  check(
    "a maximum by compare and exchange",
    kernel(
      "loop { let old = atomicLoad(&counter); if (old >= g || atomicCompareExchangeWeak(&counter, old, g).exchanged) { break; } }",
    ),
  );
  check("a flag", kernel("atomicStore(&counter, 1);"));
  check("slots", kernel("if (g % 3 == 0) { out[atomicAdd(&counter, 1)] = g; } // info order-dependent"), {
    message: /hands out slots/,
  });
  check(
    "slots of different sizes",
    kernel("if (g < 9) { let at = atomicAdd(&counter, g + 1); out[at] = at; } // info order-dependent"),
  );
  const cells = "@group(1) @binding(0) var<storage, read_write> cells: array<atomic<u32>, 256>;\n//@ cells = 0";
  check(
    "slots beside a flag and a maximum",
    kernel(
      `atomicStore(&cells[0], 1); atomicMax(&cells[1], g); atomicAdd(&cells[2], g);
      out[atomicAdd(&counter, 1)] = g; // info order-dependent`,
      cells,
    ),
  );
  check(
    "slots while there is room",
    kernel(`if (atomicLoad(&counter) >= 9) { return; }
      let at = atomicAdd(&counter, 1); // info order-dependent
      if (at < 9) { out[at] = g; }`),
  );
  check(
    "slots whose count is stored too soon",
    kernel(`out[atomicAdd(&counter, 1)] = g;
      if (g == 0) { vals[0] = f32(atomicLoad(&counter)); } // warning order-dependent`),
  );
  check(
    "slots for a whole workgroup",
    kernel(`if (i == 0) { tile[0] = atomicAdd(&counter, 64); } // info order-dependent
      let at = workgroupUniformLoad(&tile[0]) + i;
      if (at < 100) { out[at] = g; }`),
  );
  check("linked lists", kernel("out[g] = atomicExchange(&cells[g % 7], g + 1); // info order-dependent", cells));
  check(
    "a hash table",
    kernel(
      "for (var h = g % 9; !atomicCompareExchangeWeak(&cells[h], 0, g + 1).exchanged; h++) {} // info order-dependent",
      cells,
    ),
  );
  check(
    "a load and a store in place of a maximum",
    kernel("if (g > atomicLoad(&counter)) { atomicStore(&counter, g); } // warning order-dependent"),
    { message: /atomicMax/ },
  );
  check("a flag that is set unless it is", kernel("if (atomicLoad(&counter) == 0) { atomicStore(&counter, 1); }"));
  check("the last writer wins", kernel("atomicStore(&counter, g); // warning order-dependent"), {
    message: /`counter` is 127, but 0 when/,
  });
  check(
    "the first to arrive wins",
    kernel("if (atomicAdd(&counter, 1) == 0) { out[0] = g; } // warning order-dependent"),
  );
  check(
    "operations that do not commute",
    kernel("atomicAdd(&counter, 1); atomicMax(&counter, g); // warning order-dependent"),
  );
  check(
    "a total that is read too soon",
    kernel(`atomicAdd(&counter, 1); storageBarrier();
      out[g] = atomicLoad(&counter); // warning order-dependent`),
  );
  const bins = "var<workgroup> bins: array<atomic<u32>, 4>;";
  check(
    "a histogram",
    kernel("atomicAdd(&bins[g % 4], g); workgroupBarrier(); if (i < 4) { out[g] = atomicLoad(&bins[i]); }", bins),
  );
  check(
    "a histogram without its barrier",
    kernel(
      `atomicAdd(&bins[g % 4], g);
      if (i < 4) { out[g] = atomicLoad(&bins[i]); } // warning order-dependent`,
      bins,
    ),
  );
  check(
    "a load and a store in place of an add",
    kernel("atomicStore(&counter, atomicLoad(&counter) + 1); // warning order-dependent"),
    { message: /overwrite the other's update/ },
  );
  check(
    "a sum of floats",
    kernel(`loop {
        let old = atomicLoad(&counter);
        if (atomicCompareExchangeWeak(&counter, old, bitcast<u32>(bitcast<f32>(old) + 1 / f32(g + 3))).exchanged) { break; } // info order-dependent
      }`),
  );
  check(
    "a workgroup that waits for another",
    kernel(`if (i == 0) {
        while (atomicLoad(&counter) != w) {} // warning order-dependent
        atomicAdd(&counter, 1);
      }`),
    { message: /does not promise/ },
  );
});

describe("dependence on the subgroup size", () => {
  const withSubgroups = (body: string) => kernel(body, "enable subgroups;");
  check(
    "a fixed width",
    withSubgroups("let sum = subgroupAdd(g); // warning subgroup-dependent\n if (g % 32 == 0) { out[g / 32] = sum; }"),
    {
      message: /`out\[0\]` is 496 with 32 invocations in a subgroup, but 6 with 4/,
    },
  );
  check(
    "a sum for any width",
    withSubgroups("let sum = subgroupAdd(g); if (subgroupElect()) { atomicAdd(&counter, sum); }"),
  );
  check(
    "terms that cancel",
    withSubgroups(`let sum = subgroupAdd(select(100 / f32(i + 3), -100 / f32(i * 7 % 32 + 3), i >= 32));
      if (subgroupElect()) { tile[i] = bitcast<u32>(sum); }
      workgroupBarrier();
      if (i == 0) { vals[w] = 0; for (var k = 0; k < 64; k++) { vals[w] += bitcast<f32>(tile[k]); } }`).replace(
      "range(128)",
      "zeros(2)",
    ),
  );
  check(
    "writers that only meet in smaller subgroups",
    withSubgroups(`let sum = subgroupAdd(g); // warning subgroup-dependent
      if (subgroupElect()) { out[g / 64] = sum; } // error race`),
  );
  check(
    "floats that only round differently",
    withSubgroups(`let sum = subgroupAdd(1 / f32(g + 3));
      if (subgroupElect()) { tile[i] = bitcast<u32>(sum); }
      workgroupBarrier();
      if (i == 0) { for (var k = 0; k < 64; k++) { vals[w] += bitcast<f32>(tile[k]); } }`),
  );
});
