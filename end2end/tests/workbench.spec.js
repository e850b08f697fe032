import { readFileSync } from "node:fs";

import { expect } from "@playwright/test";

import { middle, test } from "../support/fixtures.js";

const button = (page, name) => page.getByRole("button", { name, exact: true });
const count = (values, wanted) => values.filter((value) => value === wanted).length;

async function found(app, words) {
  await app.open();
  await app.search(words);
  await expect(app.status).toHaveText("Complete");
}

test("many finds are reviewed at once, and that is undone after a reload", async ({
  app,
  page,
}) => {
  await found(app, "cars");
  await button(page, "Review many at once").click();
  const tiles = page.locator(".tile");
  await tiles.nth(1).click();
  await tiles.nth(3).click({ modifiers: ["Shift"] });
  await app.expectAccessible();
  await button(page, "Reject the picked, accept the rest").click();
  await expect.poll(async () => count(await app.stored("review"), "rejected")).toBe(3);
  await expect.poll(async () => count(await app.stored("review"), "accepted")).toBeGreaterThan(10);
  await button(page, "Table").click();
  await expect(page.getByRole("table")).toBeVisible();
  await page.reload();
  await app.ready();
  await expect(app.rows.first()).toBeVisible();
  await app.press("u");
  await expect.poll(async () => new Set(await app.stored("review"))).toEqual(new Set(["pending"]));
});

test("accepting all leaves out a verdict from elsewhere, and is undone", async ({
  app,
  mock,
  page,
}) => {
  await app.openBoats(mock);
  app.expectInConsole(/status of 409/);
  await page.route("**/changes?*", (route) => route.fulfill({ json: { revision: 0, events: [] } }));
  const [{ id }] = await (await page.request.get(`${app.url}/api/searches`)).json();
  const data = { review: "rejected" };
  await page.request.patch(`${app.url}/api/searches/${id}/features/1-1-2`, { data });
  await button(page, "Accept 5 shown").click();
  await expect(page.getByRole("alert")).toContainText("left out 1 of 5");
  await expect(app.rows.filter({ hasText: "Accepted" })).toHaveCount(4);
  await button(page, "Undo").click();
  await expect.poll(async () => count(await app.stored("review"), "pending")).toBe(4);
  expect(await app.stored("review")).toContain("rejected");
});

test("a lasso picks finds on the map", async ({ app, page }) => {
  await found(app, "buildings");
  await button(page, "Pick with a lasso").click();
  const [x, y] = await middle(page);
  await page.mouse.move(x - 250, y - 200);
  await page.mouse.down();
  for (const [right, down] of [
    [250, -200],
    [250, 200],
    [-250, 200],
  ])
    await page.mouse.move(x + right, y + down, { steps: 4 });
  await page.mouse.up();
  await expect(page.getByLabel("Picked features")).toBeVisible();
  await app.press("r");
  await expect.poll(async () => count(await app.stored("review"), "rejected")).toBeGreaterThan(1);
  expect(await app.stored("review")).toContain("pending");
});

test("an outline is redrawn, reshaped and split, and each step is undone", async ({
  app,
  page,
}) => {
  await found(app, "buildings");
  const areas = () => app.stored("area_m2");
  const steps = [await areas()];
  const changed = async () => {
    await expect.poll(areas).not.toEqual(steps.at(-1));
    steps.push(await areas());
  };
  await app.rows.first().click();
  const [x, y] = await middle(page);
  const clickAt = async (...places) => {
    for (const [right, down] of places) await page.mouse.click(x + right, y + down, { delay: 40 });
  };
  await button(page, "Redraw").click();
  await expect(page.locator(".banner")).toContainText("Click each corner");
  await page.waitForTimeout(1500);
  await clickAt([-80, -80], [80, -80], [80, 80], [-80, 80], [-80, -80]);
  await changed();

  await button(page, "Reshape").click();
  await page.waitForTimeout(500);
  await page.mouse.move(x + 80, y + 80);
  await page.mouse.down();
  await page.mouse.move(x + 140, y + 120, { steps: 6 });
  await page.mouse.up();
  await button(page, "Done").click();
  await changed();

  await button(page, "Split").click();
  await page.waitForTimeout(500);
  await clickAt([0, -150], [0, 170], [0, 170]);
  await expect.poll(async () => count(await app.stored("source"), "user")).toBe(1);
  for (const step of steps.reverse()) {
    await app.press("u");
    // An outline is stored to the millimetre, which may move its area by a hundredth.
    await expect.poll(areas).toEqual(step.map((area) => expect.closeTo(area, 0)));
  }
});

test("a checked sample gives figures, which the report holds", async ({ app, page }) => {
  await found(app, "houses with solar panels");
  await page.getByRole("button", { name: "Check a sample" }).click();
  await page.locator(".tile").first().click();
  await button(page, "Next: what was missed").click();
  await button(page, "One is missed").first().click();
  await page.getByRole("dialog").locator(".primary").click();
  await expect(page.locator(".figures")).toContainText(/precision.*recall/s);
  await page.keyboard.press("Escape");
  await button(page, "Export…").click();
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: /^Report/ }).click(),
  ]);
  const report = readFileSync(await file.path(), "utf8");
  expect(report).toMatch(/have solar panels.*recall/s);
});

test("two dates have a swipe, and a picture of each in the list", async ({ app, page }) => {
  await app.open([], "#map=17/35/-30");
  await page.getByText("Compare with an earlier date").click();
  await page.getByLabel("Compare with").selectOption("sample-before");
  await app.search("new pools");
  await expect(app.status).toHaveText("Complete");
  await expect(app.rows.first().locator("img")).toHaveCount(2);
  await page.getByLabel("Swipe between the dates").fill("0.7");
  await app.rows.first().click();
  await app.expectAccessible();
});

test("a service's layer is added by its address", async ({ app, mock, page }) => {
  const tiles = [`${mock.url}/{z}/{x}/{y}.png`];
  mock.handle = (request, response) =>
    request.url.includes(".png")
      ? response.writeHead(404).end()
      : response.end(JSON.stringify({ tilejson: "3.0.0", name: "Spring flight", tiles }));
  await app.open();
  await button(page, "Imagery…").click();
  await page.getByLabel("Or the address of").fill(`${mock.url}/tiles.json`);
  await button(page, "List").click();
  await page.getByLabel("Imagery on offer").getByRole("button").click();
  await expect(page.locator("option:checked", { hasText: "Spring flight" })).toBeAttached();
});

test("after random review actions, the page, the database and the export agree", async ({
  app,
  mock,
  page,
}) => {
  await app.openBoats(mock, 12);
  let seed = 7;
  const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  for (let step = 0; step < 80; step++) {
    const action = "aaarrrjjkuu+!"[random(13)];
    if (action === "+") await app.rows.nth(random(6)).click();
    else if (action !== "!") await app.press(action);
    else {
      await page.reload();
      await app.ready();
      await expect(app.rows).toHaveCount(12);
    }
  }
  const shown = async () => ({
    accepted: await app.rows.filter({ hasText: "Accepted" }).count(),
    rejected: await app.rows.filter({ hasText: "Rejected" }).count(),
  });
  const stored = async () => {
    const reviews = await app.stored("review");
    return { accepted: count(reviews, "accepted"), rejected: count(reviews, "rejected") };
  };
  await page.waitForTimeout(2000);
  await expect(async () => expect(await shown()).toEqual(await stored())).toPass();
  const { accepted, rejected } = await stored();
  expect(Math.min(accepted, rejected)).toBeGreaterThan(0);
  const exported = JSON.parse(await app.download("GeoJSON")).features.map(
    ({ properties }) => properties.review,
  );
  expect([exported.length, count(exported, "accepted")]).toEqual([12 - rejected, accepted]);
});

test("picked finds are merged, and the merged shape is squared", async ({ app, page }) => {
  await found(app, "buildings");
  await button(page, "Review many at once").click();
  await page.locator(".tile").nth(0).click();
  await page.locator(".tile").nth(1).click();
  await page.keyboard.press("Escape");
  const areas = async () => (await app.stored("area_m2")).join();
  const before = await areas();
  await button(page, "Merge").click();
  await expect.poll(async () => count(await app.stored("review"), "rejected")).toBe(1);
  expect(await areas()).not.toBe(before);
  const squared = page.waitForResponse(/squared/);
  await button(page, "Square").click();
  expect((await squared).ok()).toBe(true);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a register's columns are picked where their names say nothing", async ({ app, page }) => {
  await app.open();
  await page.getByText("Compare with what is known").click();
  const buffer = Buffer.from("a,b,c\n-30.0004,35.0,P7\n");
  await page
    .getByLabel("Register", { exact: true })
    .setInputFiles({ name: "permits.csv", mimeType: "text/csv", buffer });
  await page.getByLabel("Longitude or easting").selectOption("a");
  await page.getByLabel("Latitude or northing").selectOption("b");
  await page.getByLabel("What names a record").selectOption("c");
  await button(page, "Read the register").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await app.search("buildings");
  await expect(app.status).toHaveText("Complete");
  expect(await app.stored("known_id")).toContain("P7");
});
