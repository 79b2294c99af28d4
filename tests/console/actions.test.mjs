// An action that moves money shows what it will do, and never happens twice.
import assert from "node:assert/strict";
import { test } from "node:test";
import { MAX, PACK, POLAR_PRO, PRO } from "../../scripts/story/catalog.ts";
import {
  card,
  commit,
  fact,
  fits,
  leadsToPage,
  loaded,
  loseReply,
  PHONE,
  press,
  preview,
  rows,
  shows,
  useConsole,
  visit,
} from "./harness.mjs";

const world = useConsole({ now: Date.parse("2027-03-10T09:00:00Z") });
const { available } = world;

const openAccount = (t, id, options) => world.open(t, `#/account?id=${id}`, options);

async function keep(page, { subscription }) {
  await press(page, "Resolve duplicate");
  await page.getByRole("radio", { name: subscription }).check();
  return preview(page);
}

test("a grant whose reply was lost leaves a fresh page, and granting it again grants once", async (t) => {
  const page = await openAccount(t, "kim");
  async function previewGrant() {
    await press(page, "Grant credits");
    await page.getByRole("spinbutton").fill("100");
    return preview(page);
  }
  await shows(await previewGrant(), "This account has never been seen");
  await loseReply(page, "**/grants", "Grant 100 credits");
  await fits(page, "lost-reply");
  await commit(page, "Close");
  await shows(page.getByRole("status"), "It may have gone through");
  assert.equal(await fact(card(page, "Plan and credits"), "Bonus"), "100");

  await page.reload();
  await shows(await previewGrant(), "You sent this before");
  await commit(page, "Grant 100 credits");
  await shows(page.getByRole("status"), "It had already gone through");
  assert.equal(await available("kim"), 100);

  assert.equal(await (await previewGrant()).locator(".notice").count(), 0, "nothing is in doubt now");
  await commit(page, "Grant 100 credits");
  assert.equal(await available("kim"), 200);
});

test("a bonus is revoked in part after a lost reply, and then in full, and a pack cannot be", async (t) => {
  await world.buy("rex", PRO);
  await world.buy("rex", PACK);
  await world.api("/v1/accounts/rex/grants", { amount: 500, reason: "Typo" });
  await world.api("/v1/accounts/rex/spends", { amount: 100 });
  const page = await openAccount(t, "rex");
  assert.equal(await page.getByRole("button", { name: "Revoke" }).count(), 1);

  await press(page.getByRole("row", { name: "Typo" }), "Revoke");
  await shows(await preview(page, { Credits: "501" }), "Only 500 of this grant");
  await press(page, "Back");
  assert.equal(await fact(await preview(page, { Credits: "200" }), "Available"), "1,900 → 1,700");
  await fits(page, "revoke");
  await loseReply(page, "**/revoke", "Revoke 200 credits");
  await commit(page, "Revoke 200 credits");
  assert.equal(await available("rex"), 1700);

  await press(page, "Revoke");
  await preview(page);
  await commit(page, "Revoke 300 credits");
  const { allowance, bonus, purchased } = (await world.account("rex")).credits;
  assert.deepEqual([allowance, bonus, purchased], [400, 0, 1000]);
  assert.match((await rows(card(page, "Ledger")))[0], /Revocation .*-300 1,400$/);
});

test("a plan is given once despite a lost reply, and ended, each with its effect shown first", async (t) => {
  await world.buy("pia", PRO);
  const page = await openAccount(t, "pia");
  await press(page, "Give a plan");
  await page.getByRole("dialog").getByRole("combobox").selectOption({ label: "Max (Stripe, $60.00 every month)" });
  await fits(page, "give-fields");
  const dialog = await preview(page, { Days: "45" });
  assert.equal(await fact(dialog, "Plan"), "max, beside pro");
  assert.equal(await fact(dialog, "Credits"), "2,000 credits now, and each month");
  assert.equal(await fact(dialog, "Afterwards"), "The max plan, with 2,500 credits");
  assert.equal(await fact(dialog, "Ends"), "Apr 24, 2027, 09:00 UTC");
  await shows(dialog, "The subscription continues");
  await fits(page, "give");
  assert.equal(await available("pia"), 500, "a preview changes nothing");
  await loseReply(page, "**/passes", "Give max");
  await commit(page, "Give max");
  assert.equal((await rows(card(page, "Passes"))).length, 1);

  await press(page, "End");
  assert.match(await fact(dialog, "Afterwards"), /^The pro plan, with 500 credits\b/);
  await fits(page, "end");
  assert.equal(await available("pia"), 2500, "a preview changes nothing");
  await loseReply(page, "**/end", "End max");
  await commit(page, "End max");
  assert.deepEqual([(await world.account("pia")).plan, await available("pia")], ["pro", 500]);
});

test("a subscription is canceled for a date, and resumed", async (t) => {
  await world.buy("cal", PRO);
  const page = await openAccount(t, "cal");
  const dialog = page.getByRole("dialog");
  await press(page, "Cancel");
  assert.equal(await fact(dialog, "Ends"), "Apr 10, 2027, 09:00 UTC");
  assert.equal(await fact(dialog, "Last payment"), "$20.00 on Mar 10, 2027, 09:00 UTC");
  assert.equal(await fact(dialog, "Plan then"), "free");
  await fits(page, "cancel");
  await loseReply(page, "**/cancel", "Cancel subscription");
  await commit(page, "Cancel subscription");
  assert.equal((await world.account("cal")).subscription.cancel_at, "2027-04-10T09:00:00Z");

  await press(page, "Resume");
  await shows(dialog, "The buyer is charged again on Apr 10, 2027");
  await commit(page, "Resume subscription");
  assert.equal((await world.account("cal")).subscription.cancel_at, null);
});

test("an account is merged once despite a lost reply, and its page then leads to the other", async (t) => {
  await world.buy("old", PACK);
  await world.buy("old", PRO, { email: "old@example.com" });
  await world.api("/v1/accounts/old/spends", { amount: 900 });
  await world.api("/v1/accounts/new/grants", { amount: 50 });
  const { hold } = await world.api("/v1/accounts/old/holds", { amount: 1 });
  const page = await openAccount(t, "old");
  await press(page, "Merge");
  await shows(await preview(page, { "The account that remains": "new" }), "Work in progress still holds");
  await world.api(`/v1/accounts/old/holds/${hold.id}/release`, {});
  await press(page, "Back");
  await shows(await preview(page, { "The account that remains": "nwe" }), "This account has never been seen");
  await press(page, "Back");
  const dialog = await preview(page, { "The account that remains": "new" });
  assert.match(await fact(dialog, "Subscriptions"), /^pro every month, active, paid through Apr 10, 2027/);
  assert.deepEqual(await rows(dialog), ["credits +600 650"]);
  await fits(page, "merge");

  await loseReply(page, "**/merge", "Merge accounts");
  await press(page, "Merge accounts");
  await page.getByRole("heading", { name: "Account new" }).waitFor();
  assert.deepEqual([await available("old"), await available("new")], [0, 650]);
  await loaded(page);
  await visit(page, "#/account?id=old");
  await shows(page.getByRole("main"), "This account was merged into new");
});

test("a link moves a customer's pack only when it is asked to", async (t) => {
  const { customer } = await world.buy("wrong", PACK, { email: "lin@example.com" });
  await world.api("/v1/accounts/wrong/spends", { amount: 400 });
  const page = await openAccount(t, "lin");
  await press(page, "Link customer");
  const dialog = await preview(page, { "Customer id": customer });
  await shows(dialog, "Its one-time purchases stay.");
  await press(page, "Back");
  await page.getByLabel("Also move the packs").check();
  assert.deepEqual(await rows(await preview(page)), ["credits +600 600"]);
  assert.match(await fact(dialog, "Customer"), /lin@example.com/);
  assert.equal(await fact(dialog, "Purchases"), "1 one-time payment");
  await fits(page, "link");
  await loseReply(page, "**/links", "Link and apply");
  await commit(page, "Link and apply");
  assert.deepEqual([await available("wrong"), await available("lin")], [0, 600]);
});

test("a link to what is no customer is refused in the preview, and a guest is linked by its session", async (t) => {
  const { checkout } = await world.buy(null, PACK, { guest: true });
  const page = await openAccount(t, "gil");
  await press(page, "Link customer");
  for (const wrong of ["cus_nope", "gil@example.com", POLAR_PRO]) {
    const dialog = await preview(page, { "Customer id": wrong });
    assert.match(await dialog.getByRole("alert").innerText(), /^Nothing was changed\s+Stripe knows no customer [^`]+$/);
    assert.equal(await dialog.getByRole("button", { name: "Link and apply" }).count(), 0);
    await press(page, "Back");
  }
  await preview(page, { "Customer id": checkout });
  await commit(page, "Link and apply");
  await world.worker.idle();
  assert.equal(await available("gil"), 1000);
});

test("each choice of a duplicate shows its end and its result, and one that is set to cancel warns", async (t) => {
  const ending = await world.buy("dup", PRO);
  const lasting = await world.buy("dup", MAX);
  await world.act("cancel", { subscription: ending.subscription, when: "period_end" });
  const page = await openAccount(t, "dup");
  await press(page, "Resolve duplicate");
  const [first, second] = [ending, lasting].map(({ subscription }) => page.locator("label", { hasText: subscription }));
  const read = (choice) => Promise.all(["Ends", "Result", "Refunded"].map((name) => fact(choice, name)));
  assert.deepEqual(await read(first), ["Apr 10, 2027", "The pro plan, with 500 credits", "$60.00"]);
  assert.deepEqual(await read(second), ["No end is set", "The max plan, with 2,000 credits", "$20.00"]);
  assert.deepEqual([await first.locator(".notice.warn").count(), await second.locator(".notice").count()], [1, 0]);
  await shows(first, "set to cancel on Apr 10, 2027");
  await fits(page, "duplicate");

  await second.getByRole("radio").check();
  await preview(page);
  await loseReply(page, "**/duplicates", "Cancel and refund");
  await commit(page, "Cancel and refund");
  await world.worker.idle();
  const { account, payments } = await world.admin("/v1/admin/accounts/dup");
  assert.equal(account.credits.available, 2000);
  assert.deepEqual(payments.map(({ reversed }) => reversed).toSorted(), [0, 2000]);
});

test("of two operators who keep opposite subscriptions, one is refused, in plain words and in sight", async (t) => {
  const bought = [await world.buy("two", PRO), await world.buy("two", PRO)];
  const pages = [await openAccount(t, "two", PHONE), await openAccount(t, "two", PHONE)];
  for (const [index, page] of pages.entries()) await keep(page, bought[index]);
  await Promise.all(pages.map((page) => press(page, "Cancel and refund")));
  const outcomes = pages.map((page) => page.locator("#toast p, dialog [role=alert] .notice"));
  const texts = await Promise.all(outcomes.map((outcome) => outcome.innerText()));
  assert.deepEqual(texts.map((text) => text.startsWith("Kept")).toSorted(), [false, true]);

  const refused = texts.findIndex((text) => !text.startsWith("Kept"));
  assert.match(texts[refused], /Something has changed since the preview/);
  const { y, height } = await outcomes[refused].boundingBox();
  assert.ok(y >= 0 && y + height <= PHONE.viewport.height, `the error is at ${y}`);
  await world.worker.idle();
  const { account, payments } = await world.admin("/v1/admin/accounts/two");
  assert.deepEqual([account.plan, payments.map(({ reversed }) => reversed).toSorted()], ["pro", [0, 2000]]);
});

test("a subscription that the provider has canceled is no duplicate of the next", async (t) => {
  const { subscription } = await world.buy("bea", PRO);
  await world.act("cancel", { subscription, when: "payment_failed" });
  await world.buy("bea", PRO);
  assert.equal((await world.account("bea")).other_subscriptions.length, 1, "the first runs out its paid time");
  const page = await openAccount(t, "bea");
  await shows(card(page, "Latest purchase"), "The last payment was applied in full");
  assert.equal(await page.getByRole("button", { name: /Resolve duplicate|Choose one to keep/ }).count(), 0);
});

// This moves the clock by months, so it comes last.
test("keeping a subscription that was paused refunds only the time that both paid for", async (t) => {
  const paused = await world.buy("pau", PRO);
  await world.act("pause", { subscription: paused.subscription });
  await world.act("advance", { months: 1 });
  await world.buy("pau", PRO);
  await world.act("advance", { months: 3, days: 15 });
  await world.act("resume", { subscription: paused.subscription });
  const page = await openAccount(t, "pau");
  const dialog = await keep(page, paused);
  // The other has paid for the 31 days from 10 July, and 16 of them are left. A part of a cent goes to the buyer.
  assert.equal(await fact(dialog, "Refunded"), "$10.33");
  await shows(dialog, "For Jul 25, 2027 to Aug 10, 2027");
  await fits(page, "refund");
  await leadsToPage(page, () => press(page, "Cancel and refund"));
  await world.worker.idle();
  const { payments } = await world.admin("/v1/admin/accounts/pau");
  assert.deepEqual(payments.map(({ reversed }) => reversed).filter(Boolean), [1033]);
});
