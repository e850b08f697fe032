import { expect } from "@playwright/test";

import { test } from "../support/fixtures.js";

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
