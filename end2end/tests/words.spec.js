import { createReadStream } from "node:fs";
import { join } from "node:path";

import { expect } from "@playwright/test";

import { MODELS, middle, test } from "../support/fixtures.js";

const SLOW = { timeout: 120_000 };
/** About 40 m of the sample town, with pools. */
const GARDENS = "#map=20.3/34.9994/-29.9995";

test("an unknown thing offers the download, and is then searched for by words", async ({
  app,
  mock,
  page,
}) => {
  test.slow();
  mock.handle = ({ url }, response) => {
    const net = url.includes("siglip") ? "siglip" : "sam";
    createReadStream(join(MODELS[1], net, url.split("/").pop())).pipe(response);
  };
  app.env = { HF_ENDPOINT: mock.url };
  await app.open([], GARDENS);
  await app.search("aircraft");
  const offer = page.getByRole("button", { name: "Search by words (downloads 971 MB)" });
  await expect(offer).toBeVisible();
  expect(mock.requests).toEqual([]);
  await app.expectAccessible();
  await offer.click();
  await expect(app.status).toHaveText("Complete", SLOW);
  await expect(page.locator(".status")).toContainText("Nothing found");
  await expect(page.locator(".status")).toContainText("less sure than the built-in detector");
});

test("an offline server without the nets says who can fetch them", async ({ app, page }) => {
  await app.open();
  await app.search("aircraft");
  await expect(page.getByRole("alert")).toContainText("this server is offline");
  await expect(page.getByRole("button", { name: /downloads/ })).toBeHidden();
});

test("finds are outlined, and so is a missed one, from a box and a click", async ({
  app,
  page,
}) => {
  test.slow();
  await app.open(MODELS, "#map=19.6/35/-30");
  await page.getByText("Nets on this machine look").click();
  await page.getByLabel("Outline every find").check();
  await app.search("cars");
  await expect(app.status).toHaveText("Complete", SLOW);
  await expect(app.rows.first()).toContainText("m²");
  const count = (await app.stored("source")).length;

  await page.getByRole("button", { name: "Add a missed one" }).click();
  const [x, y] = await middle(page);
  await page.mouse.move(x - 60, y - 60);
  await page.mouse.down();
  await page.mouse.move(x + 60, y + 60, { steps: 4 });
  await page.mouse.up();
  const add = page.getByRole("button", { name: "Add it" });
  await expect(add).toBeVisible(SLOW);
  const answered = page.waitForResponse(/outline/);
  await page.mouse.click(x + 70, y);
  expect((await answered).request().postDataJSON()).toMatchObject({
    inside: [expect.anything()],
    corners: [expect.anything(), expect.anything()],
  });
  await add.click();
  await expect(app.card).toContainText(/m² · added by you/);
  await page.getByRole("button", { name: "Undo" }).click();
  await expect.poll(async () => (await app.stored("source")).length).toBe(count);
});

test("an outline is traced again from the imagery", async ({ app, page }) => {
  await app.open(MODELS, GARDENS);
  await app.search("pools");
  await expect(app.status).toHaveText("Complete");
  await app.rows.first().click();
  const total = async () => (await app.stored("area_m2")).reduce((sum, area) => sum + area);
  const found = await total();
  await page.getByRole("button", { name: "Trace" }).click();
  await expect.poll(total).not.toBe(found);
  expect(Math.abs((await total()) - found)).toBeLessThan(20);
  await app.press("u");
  await expect.poll(total).toBeCloseTo(found, 1);
});
