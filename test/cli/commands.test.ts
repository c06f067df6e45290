import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { cli, command, places, reportsOf, saxpy, useFolders } from "./cli.ts";

const inputs = "//@ x = [1, 2]\n//@ y = [10, 20]\n";
const cases = `${saxpy}${inputs}//@ case right
//@ expect y = [12, 24]
//@ case wrong & <odd>
//@ expect y = [12, 25]
//@ case broken
//@ expect y = [12,
//@ case no test
`;
const quick = ["--engine", "cpu"];
const pick = (object, ...keys: string[]) => keys.map((key) => object[key]);

describe("the command line", () => {
  const folderWith = useFolders();

  it("runs a file and prints the contract's JSON", async () => {
    const folder = folderWith({ "a.wgsl": `${saxpy}//@ x = range(2000)\n//@ y = fill(2000, 0.5)\n` });
    const { status, reports } = await reportsOf(folder, "run", "a.wgsl", "--engine", "gpu");
    const [
      {
        file,
        diagnostics,
        cases: [only],
      },
    ] = reports;
    assert.deepEqual([status, reports.length, file, diagnostics], [0, 1, "a.wgsl", []]);
    assert.deepEqual(pick(only, "name", "engine", "ok", "printed"), ["main", "gpu", true, []]);
    assert.ok(only.adapter.length > 0 && only.ms >= 0);
    assert.deepEqual(Object.keys(only.outputs), ["y"]);
    assert.deepEqual(pick(only.outputs.y, "length", "changed", "values"), [
      2000,
      1999,
      Array.from({ length: 1024 }, (_, i) => 0.5 + 2 * i),
    ]);
  });

  it("prints all values, with those that JSON lacks as strings, under each name that writes them", async () => {
    const text = `@group(0) @binding(0) var<storage> z: array<f32>;
      @group(0) @binding(1) var<storage, read_write> values: array<f32>;
      @compute @workgroup_size(1) fn main() { values[4] = 7; }
      //@ case "values":[
      //@ values = same(z)
      //@ z = range(70000)\n//@ z[0] = NaN\n//@ z[1] = Infinity\n//@ z[2] = -Infinity\n//@ z[3] = -0.0`;
    const { reports } = await reportsOf(folderWith({ "a.wgsl": text }), "run", "a.wgsl", "--values", "all", ...quick);
    const { values, z } = reports[0].cases[0].outputs;
    assert.deepEqual(values.values, [
      "NaN",
      "Infinity",
      "-Infinity",
      -0,
      7,
      ...Array.from({ length: 69995 }, (_, i) => i + 5),
    ]);
    assert.deepEqual(z, values);
  });

  it("inspects", async () => {
    const { reports } = await reportsOf(folderWith({ "a.wgsl": saxpy }), "inspect", "a.wgsl");
    const [{ name, workgroupSize, bindings }] = reports[0].entryPoints;
    assert.deepEqual([name, workgroupSize], ["main", [64, 1, 1]]);
    assert.deepEqual(
      bindings.map((binding) => pick(binding, "group", "binding", "name", "type", "reads", "writes", "minSize")),
      [
        [0, 0, "x", "array<f32>", true, false, 4],
        [0, 1, "y", "array<f32>", true, true, 4],
      ],
    );
  });

  it("fails only the cases that an error concerns, and writes a JUnit report", async () => {
    const folder = folderWith({ "a.wgsl": cases, "b.wgsl": "fn f( {}" });
    const { status, reports } = await reportsOf(folder, "test", ".", "--junit", "out/junit.xml", ...quick);
    assert.equal(status, 1);
    assert.deepEqual(
      reports[0].cases.map((each) => pick(each, "name", "ok")),
      [
        ["right", true],
        ["wrong & <odd>", false],
        ["broken", false],
      ],
    );
    assert.deepEqual(places(reports[0]), ["a.wgsl:11:5 error expect", "a.wgsl:13:19 error input"]);
    const xml = readFileSync(join(folder, "out/junit.xml"), "utf8");
    assert.match(xml, /<testsuites name="wgsl-lab" tests="4" failures="3">/);
    assert.match(
      xml,
      /name="wrong &#38; &#60;odd&#62;"[^>]*>\s*<failure type="expect" message="[^"]*is 24, expected 25/,
    );
    assert.match(xml, /classname="b.wgsl"[^>]*>\s*<failure type="compile"/);
  });

  it("selects a case, whatever is wrong in the others, and ends it with directives", async () => {
    const folder = folderWith({ "a.wgsl": cases });
    const steps = ["-d", "y[0] = 0", "-d", "//@ run main", "-d", "run main", "--until", "1"];
    const { status, stdout } = await cli(folder, "run", "a.wgsl", "--case", "no test", ...steps, ...quick);
    assert.match(stdout, /^ok a.wgsl: no test .*\n(.*\n)* {2}y: array<f32>, 2 of 2 elements changed: 2, 24\n/);
    assert.equal(status, 0);
  });

  it("has a case for each entry point, and selects one", async () => {
    const folder = folderWith({
      "a.wgsl": `${saxpy}@compute @workgroup_size(1) fn clear() { y[0] = 0; }\n${inputs}`,
      "b.wgsl": saxpy,
    });
    const { status, reports } = await reportsOf(folder, "run", ".", "--entry", "clear", "--values", "1", ...quick);
    assert.deepEqual(
      [status, reports.map((report) => report.cases.map(({ name, outputs }) => [name, outputs.y.values]))],
      [0, [[["clear", [0]]], []]],
    );
  });

  it("quotes a wrong directive from the command line", async () => {
    const { status, stdout } = await cli(
      folderWith({ "a.wgsl": saxpy }),
      "check",
      "a.wgsl",
      "-d",
      "x = 1",
      "-d",
      "y = [1, z]",
    );
    assert.match(
      stdout,
      /^--directive:2:9: error \[input\] .*`z`.*\n {4}y = \[1, z\]\n {12}\^\n1 file: 1 error, 0 warnings\n$/,
    );
    assert.equal(status, 1);
  });

  it("reports each bad file and goes on", async () => {
    const wrong = "/* 😀 */ //@ x = [1, z]";
    const folder = folderWith({
      "s/bom.wgsl": `\uFEFF${wrong}\n${saxpy}`,
      "s/crlf.wgsl": `${saxpy}${wrong}\n`.replaceAll("\n", "\r\n"),
      "s/emoji.wgsl": "/* 😀 */ const a = b;",
      "s/empty.wgsl": "",
      "s/huge.wgsl": " ".repeat(8 * 2 ** 20 + 1),
      "s/utf16.wgsl": Buffer.from(`\uFEFF${saxpy}`, "utf16le"),
      "s/z/good.WGSL": saxpy + inputs,
      "s/.git/hidden.wgsl": "?",
      "s/node_modules/other.wgsl": "?",
    });
    const { status, reports } = await reportsOf(join(folder, "s"), "run", "missing.wgsl", ".", ...quick);
    assert.deepEqual(
      reports.map((report) => [...places(report), ...report.cases.map(({ ok }) => ok)]),
      [
        ["missing.wgsl:1:1 error source"],
        ["bom.wgsl:1:22 error input", false],
        ["crlf.wgsl:6:22 error input", false],
        ["emoji.wgsl:1:20 error compile"],
        [],
        ["huge.wgsl:1:1 error limit"],
        ["utf16.wgsl:1:1 error source"],
        [true],
      ],
    );
    assert.equal(status, 1);
  });

  for (const [args, expected, message] of [
    ["test a.wgsl", 1, /No test was found/],
    ["run empty.wgsl", 1, /nothing to run/],
    ["check a.wgsl --entry Main", 1, /`Main` is not a compute entry point. Use `main`/],
    ["check a.wgsl --case other", 1, /no case `other`. Use `main`/],
    ["test tested.wgsl --junit a.wgsl/junit.xml", 1, /Cannot write the JUnit report/],
    ["run a.wgsl --out a.wgsl", 1, /FAILED/],
    ["check notes", 2, /no .wgsl file/],
    ["run a.wgsl --until 1.5", 2, /whole number/],
    ["run a.wgsl --timeout 0", 2, /above 0/],
    ["run", 2, /missing required argument/],
  ] as const) {
    it(`exits with ${expected} on \`${args}\``, async () => {
      const folder = folderWith({
        "a.wgsl": saxpy,
        "tested.wgsl": `${saxpy}//@ expect x = x`,
        "empty.wgsl": "",
        "notes/a.txt": "",
      });
      const { status, stdout, stderr } = await cli(folder, ...args.split(" "), ...quick);
      assert.match(stdout + stderr, message);
      assert.equal(status, expected);
    });
  }

  it("keeps its exit status when the reader leaves early", async () => {
    const cwd = folderWith({ "a.wgsl": saxpy, "b.wgsl": cases });
    const child = spawn(process.execPath, [command, "run", ".", ...quick], {
      cwd,
      stdio: ["ignore", "pipe", "ignore"],
    });
    child.stdout.destroy();
    assert.deepEqual(await once(child, "exit"), [1, null]);
  });

  it("saves outputs in a folder for each case, and they load back", async () => {
    const text = `${saxpy}//@ x = random(5)\n//@ case ../one\n//@ case One`;
    const folder = folderWith({ "a.wgsl": text });
    assert.equal((await cli(folder, "run", "a.wgsl", "--out", "out", "--format", "csv", ...quick)).status, 0);
    assert.deepEqual(readdirSync(join(folder, "out/one")), ["y.csv"]);
    const { stdout } = await cli(folder, "test", "a.wgsl", "-d", 'expect y = file("out/one/y.csv") within 0', ...quick);
    assert.match(stdout, /2 passed, 0 failed/);
  });

  it("reads data only below the current folder or the shader's", async () => {
    const paths = [
      "beside.csv",
      "../../here/data.csv",
      "inner.csv",
      "../../outside.csv",
      "../../none.csv",
      "link.csv",
      "up/outside.csv",
      "none.csv",
      ".",
    ];
    const lines = paths.map((path, index) => `//@ case ${index}\n//@ x = file("${path}")\n`);
    const folder = folderWith({
      "there/s/a.wgsl": saxpy + lines.join(""),
      "there/s/beside.csv": "1\n2",
      "here/data.csv": "3",
      "outside.csv": "4",
    });
    for (const [target, link] of [
      ["beside.csv", "inner.csv"],
      ["../../outside.csv", "link.csv"],
      ["../..", "up"],
    ])
      symlinkSync(target, join(folder, "there/s", link));
    const { reports } = await reportsOf(join(folder, "here"), "run", "../there/s/a.wgsl", ...quick);
    assert.deepEqual(
      reports[0].cases.map(({ ok }) => ok),
      paths.map((_, index) => index < 3),
    );
    assert.deepEqual(
      reports[0].diagnostics.map(({ message }) => /not below|no such file|not a file/.exec(message)?.[0]),
      ["not below", "not below", "not below", "not below", "no such file", "not a file"],
    );
  });
});
