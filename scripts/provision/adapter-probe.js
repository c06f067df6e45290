// Prints the name of Dawn's adapter. It is a process of its own because a bad driver can crash one.
import { create } from "webgpu";

const gpu = create([]);
const adapter = await gpu.requestAdapter();
if (adapter) console.log(adapter.info.description || adapter.info.device);
process.exit(adapter ? 0 : 1);
