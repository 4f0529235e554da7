import assert from "node:assert/strict";
import { createServer, request as forward } from "node:http";
import type { StreamEvent } from "../src/api/types";
import { enter } from "./browser";
import { until } from "./pollux";
import { listen, type Rack } from "./rack";
import { button, link, parameter, rackTest, row, sees } from "./suite";

/** Makes the device sit on its writes, until the returned function gives their status. */
function stall(rack: Rack): (status: number) => void {
  let answer: (status: number) => void;
  const answered = new Promise<number>((resolve) => (answer = resolve));
  rack.onWrite = () => answered;
  return (status) => answer(status);
}

rackTest("a write is queued, sent and confirmed, with every digit", async (page, pollux, rack) => {
  await enter(page, pollux, "/elements/rack-1");
  const answer = stall(rack);
  await button(page, "Reboot").click();
  await sees(parameter(page, "reboot"), "Sent");
  const counter = parameter(page, "counter");
  await page.getByLabel("New counter").fill("18446744073709551615");
  await page.keyboard.press("Enter");
  await link(counter, "Follow").waitFor();
  await sees(counter, "Queued");

  answer(204);
  await sees(counter, "The device still reports 1"); // though the protocol's setter has copied the new value
  rack.status.counter = 18446744073709551615n;
  await sees(counter, "Read back as 18446744073709551615");
  assert.deepEqual(rack.writes, ["POST /reboot", "PUT /counter 18446744073709551615"]);
});

rackTest("a double click sends one write", async (page, pollux, rack) => {
  await enter(page, pollux, "/elements/rack-1");
  await button(page, "Reboot").dblclick();
  await sees(page, "The device answered 204");
  assert.deepEqual(rack.writes, ["POST /reboot"]);
});

rackTest("a key that is held down sends one write, and the button keeps the focus", async (page, pollux, rack) => {
  await enter(page, pollux, "/elements/rack-1");
  await button(page, "Reboot").focus();
  await page.keyboard.down("Enter");
  await sees(page, "The device answered 204");
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await sees(page, "The device answered 204");
  assert.deepEqual(rack.writes, ["POST /reboot"]);
  await page.keyboard.press("Enter");
  await until("a new press is a new write", () => rack.writes.length === 2);
});

rackTest("a field does not change what was typed, or offer part of a value as the whole", async (page, pollux, rack) => {
  rack.status.label = "long ".repeat(1000);
  await enter(page, pollux, "/elements/rack-1");
  await sees(parameter(page, "label"), "long long");
  assert.equal(await page.getByLabel("New label").inputValue(), "");

  const field = page.getByLabel("New counter");
  await field.clear();
  await page.keyboard.type("1,5\n");
  assert.equal(await field.inputValue(), "1,5");
  await field.fill("9007199254740993");
  await field.press("ArrowUp");
  await field.press("Enter");
  await sees(page, "The device still reports");
  assert.deepEqual(rack.writes, ["PUT /counter 9007199254740993"]);
});

rackTest("a write that the device refuses is failed, even if it reports that value", async (page, pollux, rack) => {
  rack.onWrite = () => 403;
  await enter(page, pollux, "/elements/rack-1");
  await page.getByLabel("New counter").fill("01");
  await page.keyboard.press("Enter");
  await sees(parameter(page, "counter"), /Failed.*403/);
});

rackTest(
  "a write that the device does not answer is unknown, and may have been carried out",
  async (page, pollux, rack) => {
    stall(rack);
    await enter(page, pollux, "/elements/rack-1");
    await button(page, "Reboot").click();
    await sees(parameter(page, "reboot"), /Unknown.*may have/);
    assert.deepEqual(rack.writes, ["POST /reboot"]);
  },
  [{ name: "rack-1", timeout: "2s" }],
);

const port = (id: string, octets: bigint) => ({ id, alias: `to ${id}`, octets });

rackTest("a row is added, and a refusal leaves its form open", async (page, pollux, rack) => {
  await enter(page, pollux, "/elements/rack-1");
  await button(page, "Add row").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("port").fill("eth 1/é");
  await dialog.getByLabel("octets").fill("18446744073709551615");
  await pollux.api("POST", "/elements/rack-1/stop");
  await button(dialog, "Add").click();
  await sees(dialog, /stopped/);
  await pollux.api("POST", "/elements/rack-1/start");
  await button(dialog, "Add").dblclick();
  await sees(page, /adding to ports: The device answered 204/);
  assert.deepEqual(rack.writes, ['POST /add {"octets":18446744073709551615,"port":"eth 1/é"}']);
});

rackTest(
  "edits and deletions keep to their rows while the table re-sorts, whatever the names",
  async (page, pollux, rack) => {
    const [a, b] = ["Gi0/1 ü?#%2F", "Gi0/2"];
    rack.status.ports = [port(a, 1n), port(b, 2n)];
    await enter(page, pollux, "/");
    await link(page, "Liège 1 #?%").click();
    await button(page, "octets").click();
    await page.reload();
    await button(page, `Edit alias of ${a}`).click();
    rack.status.ports = [{ ...port(a, 3n), alias: "renamed" }, port(b, 2n)];
    await until("the dialog has the new value", async () => (await page.getByLabel("New alias").inputValue()) === "renamed");
    await page.getByLabel("New alias").fill("mine");
    await page.keyboard.press("Enter");
    await sees(page, "No request came of it");
    const { items } = await pollux.api<{ items: StreamEvent[] }>("GET", `/elements/${encodeURIComponent("Liège 1 #?%")}/stream`);
    assert.deepEqual(
      items.filter(({ type }) => type === "set").map(({ key, value }) => [key, value]),
      [[a, "mine"]],
    );

    const answer = stall(rack);
    await button(page, "Reboot").click(); // so that both deletions wait together
    for (const key of [a, b]) {
      await button(page, `Delete ${key}`).click();
      await button(page.getByRole("dialog"), "Delete").click();
      await sees(page, `deleting ports [${key}]`);
    }
    answer(204);
    for (const key of [a, b]) await sees(page, `deleting ports [${key}]: The device answered 204`);
    assert.deepEqual(rack.writes.toSorted(), [`POST /delete ${a}`, `POST /delete ${b}`, "POST /reboot"]);
  },
  [{ name: "Liège 1 #?%" }],
);

rackTest("a write that fails says why, also on another page, and the monitor shows it while it is stuck", async (page, pollux, rack) => {
  await enter(page, pollux, "/elements/rack-1");
  const answer = stall(rack);
  await button(page, "Reboot").click();
  await sees(page, "Sent");
  await link(page, "Monitor").click();
  await link(page.getByRole("grid", { name: "Port queues" }), "rack-1").click();
  await sees(page.getByRole("table", { name: "Queues" }), /group writeReboot of a set/);
  answer(500);
  await sees(page.getByRole("status"), /Failed rack-1, reboot: .*500/);
  assert.deepEqual(rack.writes, ["POST /reboot"]);
});

rackTest("a write is followed across a restart of Pollux", async (page, pollux, rack) => {
  await enter(page, pollux, "/elements/rack-1");
  await page.getByLabel("New counter").fill("7");
  await page.keyboard.press("Enter");
  await sees(parameter(page, "counter"), "The device still reports 1");
  await pollux.stop();
  await pollux.start();
  await sees(parameter(page, "counter"), /Unconfirmed.*stopped after the device had answered/);
  assert.deepEqual(rack.writes, ["PUT /counter 7"]);
});

rackTest("a write whose answer is lost is unknown, and the browser's own repeat is refused", async (page, pollux, rack) => {
  const origin = pollux.url;
  let sets = 0;
  const proxy = createServer((request, response) => {
    const first = request.method === "PUT" && ++sets === 1;
    const onward = forward(origin + request.url, { method: request.method, headers: request.headers }, (reply) =>
      first ? request.socket.destroy() : reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    request.pipe(onward.on("error", () => response.destroy()));
  });
  proxy.keepAliveTimeout = 0;
  pollux.url = await listen(proxy);
  try {
    await enter(page, pollux, "/elements/rack-1");
    await link(page, "eth0").waitFor();
    await button(page, "Reboot").click();
    await sees(parameter(page, "reboot"), "may or may not have been carried out");
    await until("the device has the write", () => rack.writes.length);
    const { items } = await pollux.api<{ items: { type: string }[] }>("GET", "/elements/rack-1/stream");
    assert.equal(items.filter(({ type }) => type === "set").length, 1, `the browser sent ${sets}`);
  } finally {
    proxy.close().closeAllConnections();
  }
});

rackTest("an element is tested, added, edited, paused, stopped, started and deleted", async (page, pollux, rack) => {
  await enter(page, pollux);
  await link(page, "Add element").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name", { exact: true }).fill("rack-2");
  await dialog
    .getByLabel("Protocol")
    .selectOption({ value: (await dialog.locator("option", { hasText: "Test Rack" }).getAttribute("value")) ?? "" });
  await dialog.getByLabel("Address").fill("ftp://127.0.0.1");
  await button(page, "Add").click();
  await dialog.locator(".field", { hasText: "Address" }).locator(".bad-text").waitFor();
  await dialog.getByLabel("Address").fill(rack.url);
  rack.pollStatus = 503;
  await button(page, "Test connection").click();
  await sees(dialog, /The test failed \(status\).*503/);
  rack.pollStatus = 200;
  await button(page, "Test connection").click();
  await sees(dialog, "The poll succeeded");
  await dialog.getByLabel("Password").fill("a-device-password");
  await button(page, "Add").click();
  await link(page, "40 dB").waitFor();

  await link(page, "Edit").click();
  await dialog.getByLabel("Labels").fill("site=Oslo");
  await button(page, "Save").click();
  await sees(page.locator(".page-head"), "site Oslo");
  const settings = await pollux.api<{ password: string; address: string }>("GET", "/elements/rack-2/settings");
  assert.deepEqual([settings.address, settings.password], [rack.url, "********"]);

  await link(page, "Edit").click();
  await dialog.getByLabel("Labels").fill("site=Bergen");
  await pollux.api("PUT", "/elements/rack-2", { ...settings, labels: { site: "Lund" } });
  await button(page, "Save").click();
  await sees(dialog, "have changed since they were read");
  await button(page, "Cancel").click();
  await sees(page.locator(".page-head"), "site Lund");

  for (const [verb, state] of [
    ["Pause", "Paused"],
    ["Stop", "Stopped"],
  ] as const) {
    await button(page, verb).click();
    await button(dialog, verb).click();
    await sees(page.locator(".page-head"), state);
  }
  await button(page, "Start").click();
  await sees(page.locator(".page-head"), "Active");
  await link(page, "Edit").click();
  await button(page, "Delete").click();
  await button(page.getByRole("dialog", { name: "Delete rack-2?" }), "Delete").click();
  await sees(page, /^1 element$/);
});

rackTest("a group runs as a job", async (page, pollux) => {
  await enter(page, pollux, "/elements/rack-1/queues");
  await button(page, "Run a group").click();
  await page.getByRole("dialog").getByLabel("Group").selectOption("poll");
  await button(page, "Run").click();
  await sees(row(page, "rack-1, group 1"), "Complete");
});

rackTest("an element that can no longer run says why, and can be edited", async (page, pollux, rack) => {
  const { items } = await pollux.api<{ items: { ref: string; origin: string }[] }>("GET", "/protocols");
  await pollux.api("POST", "/elements", {
    name: "orphan",
    protocol: items.find(({ origin }) => origin === "configured")?.ref,
    address: rack.url,
  });
  await pollux.stop();
  pollux.settings = {};
  await pollux.start();
  await enter(page, pollux);
  await sees(row(page, "orphan"), "Error");
  await sees(row(page, "orphan"), "Unknown");
  assert.equal(await row(page, "orphan").getByText("Normal").count(), 0);
  await link(page, "orphan").click();
  await sees(page, /The element cannot run.*rack\.xml/);
  await link(page, "Edit").click();
  assert.equal(await page.getByLabel("Address").inputValue(), rack.url);
});
