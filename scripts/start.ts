// npm start, which is `tallyhook demo` in a clone.
import { demoCommand } from "./cli/local.ts";
import { runCommand } from "./cli/run.ts";

await runCommand(demoCommand().name("npm start --"));
