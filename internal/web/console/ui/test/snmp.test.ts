import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import type { FleetElement, Settings } from "../src/api/types";
import { browse, enter } from "./browser";
import { Pollux } from "./pollux";
import { browser, button, detail, link, parameter, sees } from "./suite";

const demo = await Pollux.demo(5);
after(() => demo.stop());

const snmpTest = (name: string, view: string, run: (page: Page) => Promise<unknown>) =>
  test(name, () => browse(browser, (page) => enter(page, demo, view).then(() => run(page))));

snmpTest("a value leads to its bindings and their bytes, which are searched", "/elements/amplifier-1", async (page) => {
  await link(parameter(page, "Name"), "Uplink 1").click();
  await sees(detail(page), "1.3.6.1.2.1.1.5.0 (name) = OctetString Uplink 1");
  await detail(page).getByLabel("Hex").check();
  await sees(detail(page), /^30 .*\*\*\*/);
  assert.ok(!(await page.content()).includes("public"));

  await page.getByRole("searchbox").fill("final stage");
  await sees(page.getByRole("tree"), "GetBulk");
  await page.getByRole("searchbox").fill("no such binding");
  await page.getByRole("treeitem").first().waitFor({ state: "detached" });
});

snmpTest("an SNMP element is tested, added and edited, and its secrets never come back", "/", async (page) => {
  const { address } = await demo.api<FleetElement>("GET", "/elements/amplifier-1");
  const stored = async () => (await demo.api<Settings>("GET", "/elements/spare/settings")).snmp;
  const dialog = page.getByRole("dialog");
  const field = (label: string) => dialog.getByLabel(label, { exact: true });
  const choose = (name: string, option: string) => dialog.locator(`select[name="${name}"]`).selectOption(option);
  const save = async (name: string) => {
    await button(dialog, name).click();
    await dialog.waitFor({ state: "detached" });
  };
  const edit = () => page.getByText("Edit", { exact: true }).click();

  await link(page, "Add element").click();
  await field("Name").fill("spare");
  await choose("protocol", "nginx");
  assert.equal(await field("Community").count(), 0);
  await choose("protocol", "demo-amplifier");
  await field("Community").fill("reader-4711");
  assert.equal(await field("Username").count(), 0);
  await field("Address").fill(address);
  await button(dialog, "Test connection").click();
  await sees(dialog, "The poll succeeded");
  await save("Add");
  assert.deepEqual(await stored(), { community: "********" });

  await edit();
  await choose("snmp.version", "3");
  await field("SNMP user").fill("ops");
  await choose("snmp.auth", "SHA-256");
  await button(dialog, "Save").click();
  await sees(dialog.locator(".field"), "auth and auth_password go together");
  await field("Authentication password").fill("auth-secret");
  await save("Save");
  const user = { version: 3, user: "ops", auth: "SHA-256", auth_password: "********" };
  assert.deepEqual(await stored(), user);

  await edit();
  await field("Context").fill("bay-2");
  assert.ok(!(await page.content()).includes("auth-secret"));
  await save("Save");
  assert.deepEqual(await stored(), { ...user, context: "bay-2" });

  await edit();
  await choose("snmp.auth", "None");
  await save("Save");
  assert.deepEqual(await stored(), { version: 3, user: "ops", context: "bay-2" });
});
