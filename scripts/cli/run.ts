import type { Command } from "commander";
import { main } from "../lib/command.ts";

/** Commander starts a mistake with "error:", and puts its suggestion on a second line. */
function asOneLine(message: string): string {
  const line = message
    .replace(/^error: /, "")
    .trim()
    .replaceAll("\n", " ");
  return `${line.charAt(0).toUpperCase()}${line.slice(1)}\n`;
}

function reportMistakesInOneLine(command: Command): void {
  command.configureOutput({ outputError: (message, write) => write(asOneLine(message)) });
  for (const subcommand of command.commands) reportMistakesInOneLine(subcommand);
}

export function runCommand(command: Command): Promise<void> {
  reportMistakesInOneLine(command);
  return main(async () => {
    await command.parseAsync();
  });
}
