// Plays the WebAssembly build, and prints its report: node run.mjs FILE.wasm [--no-clock]
import { readFileSync } from "node:fs";

const [file, option] = process.argv.slice(2);
const hasClock = option !== "--no-clock";
let looks = 0;

const { instance } = await WebAssembly.instantiate(readFileSync(file), {
  host: {
    milliseconds: () => (looks++, performance.now()),
    print: (start, length) => process.stdout.write(new Uint8Array(instance.exports.memory.buffer, start, length).slice()),
  },
});
process.exitCode = instance.exports.play(hasClock) ? 0 : 1;
if (hasClock && looks === 0) throw new Error("the time buckets never read the clock that they were given");
