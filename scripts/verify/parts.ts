// The parts of a run, which `--only` chooses from.
export const PARTS = [
  "sessions",
  "subscription",
  "annual",
  "failed-payment",
  "refund",
  "dispute",
  "recharge",
  "overage",
  "polar",
] as const;
export type Part = (typeof PARTS)[number];
