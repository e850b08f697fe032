import { expect } from "@playwright/test";

import { MODELS, test } from "../support/fixtures.js";

test.use({
  viewport: { width: 390, height: 780 },
  hasTouch: true,
  isMobile: true,
  colorScheme: "dark",
});

test("on a phone, a polygon is drawn, searched, reviewed and exported", async ({ app, page }) => {
  await app.open([], "#map=17.6/35/-30");
  await page.getByRole("button", { name: "Draw a polygon" }).tap();
  for (const [x, y] of [
    [20, 120],
    [370, 120],
    [370, 330],
    [200, 340],
  ])
    await page.touchscreen.tap(x, y);
  await page.getByRole("button", { name: "Finish" }).tap();
  await page.getByRole("button", { name: "Find solar panels" }).tap();
  await expect(app.status).toHaveText("Complete");
  await app.rows.first().tap();
  const card = page.getByRole("region", { name: "Selected feature" });
  await expect(card).toBeInViewport({ ratio: 1 });
  await card.getByRole("button", { name: "Reject" }).tap();
  await expect(app.rows.first()).toContainText("Rejected");
  await app.expectAccessible();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  expect(await app.download("KML")).toContain("<name>Solar panel</name>");
});

test("on a small phone, an object is outlined by a tap and its card leaves it clear", async ({
  app,
  page,
}) => {
  await page.setViewportSize({ width: 360, height: 640 });
  await app.open(MODELS, "#map=19/34.9994/-29.9995");
  await app.search("pools");
  await expect(app.status).toHaveText("Complete");
  const { y: mapHeight } = await page.locator("#panel").boundingBox();
  const object = [180, mapHeight / 2];
  await app.rows.first().tap();
  await expect(app.card).toBeInViewport({ ratio: 1 });
  const isOnMap = ([x, y]) => document.elementFromPoint(x, y).tagName === "CANVAS";
  expect(await page.evaluate(isOnMap, object)).toBe(true);
  const reject = app.card.getByRole("button", { name: "Reject" });
  expect((await reject.boundingBox()).height).toBeGreaterThanOrEqual(40);

  await page.getByRole("button", { name: "Close", exact: true }).tap();
  await page.getByRole("button", { name: "Add a missed one" }).tap();
  await page.touchscreen.tap(...object);
  await page.getByRole("button", { name: "Add it" }).tap();
  await expect(app.card).toContainText(/m² · added by you/);
});
