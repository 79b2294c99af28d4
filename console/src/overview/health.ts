// The Worker's word on whether all is well.

import { selectionAddress } from "../events.ts";
import { sentence, withDates, words } from "../format.ts";
import type { Health, HealthProblem } from "../types.ts";
import { type Child, h } from "../ui/dom.ts";
import { lines, link, muted, time, twoLines } from "../ui/parts.ts";
import { icon, notice, type Tone, toneOf } from "../ui/tone.ts";

const TONES: Record<Health["status"], Tone> = { healthy: "good", warning: "warn", failing: "bad" };

function problemLine({ message, events }: HealthProblem): Child {
  return [sentence(withDates(message)), events && [" ", link(selectionAddress(events), "See them")]];
}

export function healthNotice({ status, problems }: Health): HTMLElement {
  if (status === "healthy") {
    return notice("good", "Healthy", "No alert is open, no event waits for a person, and no set-up check fails.");
  }
  // The alerts have a list of their own, right below.
  const others = problems.filter(({ alert }) => !alert);
  const alerts = others.length < problems.length && "See the open alerts below.";
  return notice(TONES[status] ?? "warn", "Needs attention", lines([...others.map(problemLine), alerts]));
}

export function checklist({ setup: { mode, version, checks }, webhooks }: Health): Child {
  const items = checks.map(({ name, status, detail }) =>
    h("li", {}, icon(toneOf(status), words(status)), twoLines(h("strong", {}, words(name)), detail)),
  );
  const heard = webhooks.map(({ provider, last_event_at }) =>
    last_event_at
      ? [` ${words(provider)}'s last event came on `, time(last_event_at), "."]
      : ` ${words(provider)} has sent no event.`,
  );
  return [
    h(
      "p",
      {},
      `Tallyhook ${version}. `,
      mode && ["This database is in ", h("strong", {}, mode), " mode."],
      muted(heard),
    ),
    h("ul", { class: "checks" }, items),
  ];
}
