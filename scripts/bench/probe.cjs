// Loaded into a process that is measured. It writes down its memory at exit, and on SIGUSR2.
const fs = process.getBuiltinModule('fs');

function record() {
  globalThis.gc?.();
  const { heapUsed, external } = process.memoryUsage();
  const memory = { peak: process.resourceUsage().maxRSS * 1024, live: heapUsed + external };
  fs.writeFileSync(`${process.env.BENCH_FOLDER}/memory-${process.pid}.json`, JSON.stringify(memory));
}

process.on('exit', record).on('SIGUSR2', record);
