const MOST_CALLS = 100;

/** A large case takes several calls, and each carries out a part of it. */
export async function untilDone(step: () => Promise<{ done: boolean }>): Promise<void> {
  for (let call = 0; call < MOST_CALLS; call++) {
    if ((await step()).done) return;
  }
  throw new Error("This is not finished yet. Confirm again to continue. Nothing is done twice.");
}
