// Tint and Dawn's validation as an oracle, on the null backend, which runs nothing.
import assert from "node:assert/strict";
import { create, globals } from "webgpu";

// Dawn crashes if this object is collected, so it lives as long as the module.
let gpu;

export async function openTint() {
  gpu ??= create(["backend=null"]);
  const adapter = await gpu.requestAdapter();
  const device = await adapter.requestDevice({ requiredFeatures: [...adapter.features] });

  /** The message of the validation error that `work` causes, if it causes one. */
  const failure = async (work) => {
    device.pushErrorScope("validation");
    work();
    return (await device.popErrorScope())?.message;
  };
  const pipeline = (code, entryPoint, layout: "auto" | GPUPipelineLayout, constants?) =>
    device.createComputePipeline({
      layout,
      compute: { module: device.createShaderModule({ code }), entryPoint, constants },
    });

  return {
    device,
    languageFeatures: [...gpu.wgslLanguageFeatures],
    failure,
    compileError: (code) => failure(() => device.createShaderModule({ code })),
    pipelineError: (code, constants?) => failure(() => pipeline(code, undefined, "auto", constants)),

    /** Whether the only binding of the only kernel may have `size` bytes. */
    async binds(code, size) {
      const usage = globals.GPUBufferUsage.STORAGE | globals.GPUBufferUsage.UNIFORM;
      let layout;
      assert.equal(await failure(() => (layout = pipeline(code, undefined, "auto").getBindGroupLayout(0))), undefined);
      const resource = { buffer: device.createBuffer({ size, usage }) };
      return !(await failure(() => device.createBindGroup({ layout, entries: [{ binding: 0, resource }] })));
    },
  };
}

/** An oracle for the enclosing `describe`. */
export function useTint() {
  const tint = {} as Awaited<ReturnType<typeof openTint>>;
  before(async () => Object.assign(tint, await openTint()));
  after(() => tint.device.destroy());
  return tint;
}
