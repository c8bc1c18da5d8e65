import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const { CHROMIUM, REPORTS, ACME, PAGE, SCREENSHOTS } = process.env;
const browser = await chromium.launch({ executablePath: CHROMIUM, timeout: 120_000 });
const complaints = [];

async function open(url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1100, height: 800 }, ...options });
  page.setDefaultTimeout(90_000);
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", () => complaints.push("a dialog opened"));
  page.on("request", (request) => url.startsWith("file:") && /^http/.test(request.url()) && complaints.push(`fetched ${request.url()}`));
  await page.goto(url);
  return page;
}
const report = (name, options) => open(`file://${REPORTS}/${name}/report.html`, options);
const picture = (page, name, fullPage = true) => SCREENSHOTS && page.screenshot({ path: `${SCREENSHOTS}/${name}.png`, fullPage });
const shown = (page) => page.locator(".finding:visible").count();

const one = await report("one");
assert.match(await one.locator("h1").innerText(), /FAIL acme-crm/);
await picture(one, "top", false);
const defects = await shown(one);
await one.getByLabel("Passed").check();
assert.ok((await shown(one)) > defects);
await one.getByLabel("Passed").uncheck();

// By keyboard alone: search, move to the finding, open it, and follow a link to its evidence.
await one.getByLabel("Search the findings").fill("protocol.origin");
assert.equal(await shown(one), 1);
await one.keyboard.press("Tab");
await one.keyboard.press("Enter");
assert.match(await one.locator(".finding[open]").innerText(), /HTTP 403[\s\S]*origin: https:\/\/passmcp-probe.invalid[\s\S]*HTTP 200/);
await one.getByLabel("Search the findings").fill("");
await picture(one, "light");
await one.locator(".finding[open] dd a", { hasText: "req#" }).last().press("Enter");
await one.locator(".evidence details[open] pre").first().waitFor();

await one.evaluate(() => dispatchEvent(new Event("beforeprint")));
await one.emulateMedia({ media: "print", colorScheme: "dark" });
assert.equal(await one.locator(".finding[open]:visible").count(), defects);
assert.equal(await one.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(255, 255, 255)");

for (const name of ["one", "fleet"]) {
  const phone = await report(name, { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  await phone.locator("summary").first().click();
  assert.ok(await phone.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is wider than a phone`);
  await picture(phone, `phone-${name}`);
}

const fleet = await report("fleet");
const verdicts = () => fleet.locator("#fleet tbody .tag").allTextContents();
assert.deepEqual(await verdicts(), ["incomplete", "fail", "pass"]);
await fleet.getByRole("button", { name: "Score" }).dblclick();
assert.deepEqual(await verdicts(), ["pass", "fail", "incomplete"]);
await fleet.locator("#fleet a").first().click();
await fleet.locator(".target[open]").waitFor();
await picture(fleet, "fleet");

const hostile = await report("hostile");
assert.equal(await hostile.locator("img, script").count(), 1);
assert.match(await hostile.locator("main").textContent(), /<img src=x onerror=alert\(1\)>[\s\S]*<U\+202E>/);

const page = await open(PAGE);
await page.getByLabel("Endpoint").fill(ACME);
await page.keyboard.press("Enter");
await page.getByRole("status").filter({ hasText: "The gate failed" }).waitFor();
assert.match(await page.frameLocator("iframe").locator("h1").innerText(), /FAIL/);
assert.equal(await page.locator("#phases .fail").first().textContent(), "Protocol");
await picture(page, "serve");

assert.deepEqual(complaints, []);
await browser.close();
