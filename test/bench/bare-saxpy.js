// The least that a host program does to run saxpy once on Dawn: `node bare-saxpy.js FILE`.
import { readFileSync } from "node:fs";
import { create, globals } from "webgpu";

const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = globals.GPUBufferUsage;
// Dawn crashes once this is collected.
globalThis.gpu = create([]);
const device = await (await globalThis.gpu.requestAdapter({ powerPreference: "high-performance" })).requestDevice();
const module = device.createShaderModule({ code: readFileSync(process.argv[2], "utf8") });
const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module } });

const params = Uint32Array.of(0, 1024, 0);
new Float32Array(params.buffer)[0] = 2;
const buffers = [Float32Array.from({ length: 1024 }, (_, i) => i), new Float32Array(1024).fill(1), params].map(
  (data) => {
    const buffer = device.createBuffer({ size: data.byteLength, usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST });
    device.queue.writeBuffer(buffer, 0, data);
    return buffer;
  },
);
const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
const staging = device.createBuffer({ size: 4096, usage: MAP_READ | COPY_DST });

const encoder = device.createCommandEncoder();
const pass = encoder.beginComputePass();
pass.setPipeline(pipeline);
pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
pass.dispatchWorkgroups(4);
pass.end();
encoder.copyBufferToBuffer(buffers[1], 0, staging, 0, 4096);
device.queue.submit([encoder.finish()]);
await staging.mapAsync(globals.GPUMapMode.READ);
console.log(new Float32Array(staging.getMappedRange(0, 32)).join(", "));
process.exit();
