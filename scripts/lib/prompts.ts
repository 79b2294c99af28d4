// Questions in the terminal.
import { confirm, isCancel, password } from "@clack/prompts";
import { cleaned, type Vars } from "./input.ts";

export const INTERRUPTED_STATUS = 130;

async function answerTo<T>(question: Promise<T | symbol>): Promise<T> {
  const answer = await question;
  if (isCancel(answer)) process.exit(INTERRUPTED_STATUS);
  return answer as T;
}

/** Asks for each secret without showing what is typed. Without a terminal there are no answers. */
export async function askForSecrets(names: string[]): Promise<Vars> {
  if (!process.stdin.isTTY) return {};
  const answers: [string, string][] = [];
  for (const name of names) {
    const message = `${name} (Enter if you do not use it)`;
    answers.push([name, await answerTo<string>(password({ message, output: process.stderr }))]);
  }
  return cleaned(answers);
}

export function askYesOrNo(message: string): Promise<boolean> {
  return answerTo<boolean>(confirm({ message, initialValue: false, output: process.stderr }));
}
