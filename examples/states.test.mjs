// What the example app says in each state of a subscription, in Chromium, at both providers.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { launchBrowser } from "../scripts/lib/browser.ts";
import { MAX, POLAR_MAX } from "../scripts/story/catalog.ts";
import { startExample } from "./stack.ts";

const DAY = 24 * 60 * 60;
let stack;
let browser;

before(async () => {
  stack = await startExample({ now: Date.parse("2027-04-01T09:00:00Z") / 1000 });
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), stack?.stop()]));

async function act(action) {
  const made = await stack.sandbox.act(action);
  await stack.worker.idle();
  return made;
}

/** A date some months and days from the sandbox's today, as the app writes it. */
async function dateIn({ months = 0, days = 0 }) {
  const date = new Date(((await stack.sandbox.state()).now + days * DAY) * 1000);
  date.setUTCMonth(date.getUTCMonth() + months);
  return date.toLocaleDateString("en", { dateStyle: "long", timeZone: "UTC" });
}

/** A new visitor. The clock moves to the first of a month, so that every month has the day of their renewal. */
async function arrive(t, provider) {
  const today = new Date((await stack.sandbox.state()).now * 1000);
  await act({ action: "advance_to", time: Date.UTC(today.getUTCFullYear(), today.getUTCMonth() + 1, 1, 9) / 1000 });
  const page = await browser.newPage({ viewport: { width: 1000, height: 640 } });
  t.after(() => page.close());
  page.setDefaultTimeout(60_000);
  const button = (name, scope = page) => scope.getByRole("button", { name, exact: true });
  let shots = 0;
  const visitor = {
    page,
    button,
    press: (name, scope) => button(name, scope).click(),
    back: () => page.getByRole("link", { name: "Back to the app" }).click(),
    home: () => page.goto(stack.url),
    cookie: async () => (await page.context().cookies()).find(({ name }) => name === "user"),
    async sees(words, standing) {
      await page.getByText(words).first().waitFor();
      if (standing) assert.equal(await page.getByRole("status").textContent(), standing);
      const name = `${provider}-${t.name.replace(/\W+/g, "-").slice(0, 30)}-${++shots}.png`;
      if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, name) });
    },
    async choose(plan) {
      await page.goto(`${stack.url}/pricing?provider=${provider}`);
      await visitor.press("Choose", page.getByRole("form", { name: `${plan} a month` }));
    },
    async buy(plan) {
      await visitor.choose(plan);
      await visitor.press("Pay");
      await visitor.sees("Thank you");
    },
    /** Stripe has a page for the one change, and Polar only its portal. */
    confirm: (plan) => page.getByRole("button", { name: new RegExp(`^(Confirm|Switch to ${plan},)`) }).click(),
    async breakCard() {
      await visitor.press("Manage billing");
      await visitor.press("Make the card fail");
      await visitor.sees("Your card is being declined.");
    },
  };
  return visitor;
}

for (const provider of ["stripe", "polar"]) {
  const isPolar = provider === "polar";

  describe(provider, () => {
    test("the renewal date, after a double click on Pay", async (t) => {
      const { page, home, press, sees, cookie } = await arrive(t, provider);
      await page.goto(`${stack.url}/pricing`);
      await page.getByRole("link", { name: isPolar ? "Pay with Polar" : "Pay with Stripe" }).click();
      await page.waitForURL(`**/pricing?provider=${provider}`);
      await sees("Pricing");
      await press("Choose", page.getByRole("form", { name: "Pro a month" }));
      await sees("Total today");
      // A browser drops the answer to the first of two clicks, and shows the answer to the second.
      await page.request.post(page.url(), { form: { do: "pay" }, maxRedirects: 0 });
      await press("Pay");
      await sees("Thank you", "pro plan · 500 credits");
      await home();
      await sees(`Your plan renews on ${await dateIn({ months: 1 })}.`);
      const { value, expires } = await cookie();
      assert.equal((await stack.api(`/v1/accounts/visitor_${value}`)).subscription.provider, provider);
      assert.ok(expires > Date.now() / 1000 + 300 * DAY, "the cookie outlives the browser");
    });

    test("a scheduled change, which can be undone or canceled", async (t) => {
      const { buy, choose, confirm, back, press, sees } = await arrive(t, provider);
      await act({ action: "configure", settings: { polar_proration: "next_period" } });
      t.after(() => act({ action: "configure", settings: { polar_proration: "invoice" } }));
      const date = await dateIn({ months: 1 });
      async function downgrade() {
        await choose("Pro");
        await confirm("Pro");
        if (isPolar) await sees("Changes to Pro").then(back);
        await sees("Your change is scheduled", "max plan · 2,000 credits");
        await sees(`Your plan changes to pro on ${date}.`);
      }
      await buy("Max");
      await downgrade();
      await press("Keep this plan");
      await sees(`Your plan renews on ${date}.`);
      await downgrade();
      await press("Cancel");
      await sees(`Your plan ends on ${date}.`, "max plan · 2,000 credits");
    });

    test("grace and its deadline, suspension, and the way back", async (t) => {
      const { page, buy, breakCard, back, home, press, sees } = await arrive(t, provider);
      await buy("Pro");
      await breakCard();
      await act({ action: "advance", months: 1, seconds: 3600 });
      await home();
      await sees(`your plan will be suspended on ${await dateIn({ days: 7 })}.`, "pro plan · 500 credits");
      await act({ action: "advance", days: 8 });
      await home();
      await sees("Your plan is suspended because a payment failed.", "free plan · 10 credits");
      await page.getByRole("textbox").fill("more ".repeat(11));
      await press("Make it");
      await page.getByRole("heading", { name: "Your plan is suspended" }).waitFor();
      await press("Update your card");
      await press("Fix the card");
      await sees("Your card works.");
      await stack.worker.idle();
      await back();
      await sees("Your plan renews on", "pro plan · 500 credits");
    });

    test("a pending debit, which bounces and is paid by card", async (t) => {
      const { page, buy, choose, home, press, sees } = await arrive(t, provider);
      await choose("Pro");
      await sees("Total today");
      const checkout = page.url().split("/").at(-1);
      await press("Delay");
      await sees("Your payment is on its way", "free plan · 10 credits");
      await home();
      await sees("Your payment is on its way. A bank debit can take some days.");
      await act({ action: "settle_debit", payment: checkout, succeeds: false });
      await home();
      await sees("Your payment failed.", "free plan · 10 credits");
      await buy("Pro");
      await sees("Your plan renews on", "pro plan · 500 credits");
      assert.equal(await page.getByRole("region").count(), 1);
    });

    test("an upgrade that is left, and one that is declined", async (t) => {
      const { buy, breakCard, choose, confirm, back, sees } = await arrive(t, provider);
      await buy("Pro");
      await choose("Max");
      await sees(isPolar ? "Switch to Max" : "Due today: $40.00");
      await back();
      await sees("That was not completed", "pro plan · 500 credits");
      await breakCard();
      await choose("Max");
      await confirm("Max");
      await sees("Your card was declined.");
      await back();
      await sees("Your plan has not changed.", "pro plan · 500 credits");
    });

    test("a lifetime deal, which is sold once and grants every month", async (t) => {
      const { page, button, home, press, sees } = await arrive(t, provider);
      const pricing = () => page.goto(`${stack.url}/pricing?provider=${provider}`);
      await pricing();
      await sees("300 credits a month, for life");
      await press("Choose", page.getByRole("form", { name: "Lifetime once" }));
      await press("Pay");
      await sees("Thank you", "lifetime plan · 300 credits");
      await pricing();
      assert.ok(await button("Yours for life").isDisabled());
      await home();
      await page.getByRole("textbox").fill("paid for good");
      await press("Make it");
      await sees("297 of your plan's 300.");
      await act({ action: "advance", months: 1 });
      await home();
      await sees("5 posters left", "lifetime plan · 300 credits");
    });

    test("a second subscription, which can be canceled", async (t) => {
      const { page, buy, cookie, home, press, sees } = await arrive(t, provider);
      await buy("Pro");
      await act({ action: "buy", price: isPolar ? POLAR_MAX : MAX, account: `visitor_${(await cookie()).value}` });
      await home();
      await sees("You have 2 subscriptions, and each one is charged.", "max plan · 2,500 credits");
      await press("Cancel", page.getByRole("region", { name: "pro subscription" }));
      await sees(`Your plan ends on ${await dateIn({ months: 1 })}.`);
      assert.equal(await page.getByText("You have 2 subscriptions").count(), 0);
      await page.getByRole("region", { name: "max subscription" }).getByText("Your plan renews on").waitFor();
    });
  });
}

test("a declined first payment is paid on its invoice", async (t) => {
  const { cookie, home, press, sees } = await arrive(t, "stripe");
  await home();
  const account = `visitor_${(await cookie()).value}`;
  await act({ action: "buy", price: MAX, account, dashboard: true, payment: "decline" });
  await home();
  await sees("Your first payment has not arrived yet.", "free plan · 10 credits");
  await press("Pay now");
  await sees("$60.00");
  await press("Pay");
  await sees("Status: paid");
  await stack.worker.idle();
  await home();
  await sees("Your plan renews on", "max plan · 2,000 credits");
});

test("the free plan gives ten words a day and a poster a month, each with its bar", async (t) => {
  const { page, home, press, sees } = await arrive(t, "stripe");
  const bar = (name) => page.getByRole("meter", { name }).evaluate(({ value, max }) => `${value}/${max}`);
  async function make(text, label) {
    await home();
    await page.getByRole("textbox").fill(text);
    await press(label);
  }
  await make("one two three four five six seven", "Make it");
  await sees("3 credits left", "free plan · 3 credits");
  await make("man bites dog today", "Make it");
  await sees("You have 3 credits, and each word takes one.");
  await make("man bites dog today", "Make a poster instead");
  await sees("Man Bites Dog Today", "free plan · 3 credits");
  assert.deepEqual([await bar("credits"), await bar("posters")], ["3/10", "0/1"]);
  await make("again", "Make a poster instead");
  await sees("You have no posters left.");
  await act({ action: "advance", days: 1 });
  await home();
  await sees(/Resets on \w+ 3 at 00:00 UTC/, "free plan · 10 credits");
  assert.deepEqual([await bar("credits"), await bar("posters")], ["10/10", "0/1"]);
});

test("Max has unlimited posters", async (t) => {
  const { page, buy, home, press, sees } = await arrive(t, "stripe");
  await buy("Max");
  await home();
  await page.getByRole("textbox").fill("no end in sight");
  await press("Make a poster instead");
  await sees("No End In Sight", "max plan · 2,000 credits");
  await sees("Unlimited posters");
});
