#!/usr/bin/env node
// The package's command. The rest is loaded after the check, because an older Node could not even load it.
const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 22 || (major === 22 && minor < 19)) {
  console.error(`Tallyhook needs Node 22.19 or newer, and this is ${process.version}.`);
  process.exit(1);
}

const { runProgram } = await import("./cli/program.ts");
await runProgram();
