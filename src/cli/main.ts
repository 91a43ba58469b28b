#!/usr/bin/env node
const args = process.argv.slice(2);

if (args.length === 1 && args[0] === '--version') {
  console.log((await import('../util/package.js')).VERSION);
} else {
  // Node's own code for a crash is 1, which would read as a failed gate.
  process.exitCode = 3;
  await import('./tuning.js')
    .then(({ loadTuned }) => loadTuned(() => import('./program.js')))
    .then(({ main }) => main(args), console.error);
}
