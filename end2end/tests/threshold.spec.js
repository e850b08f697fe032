import { expect } from "@playwright/test";

import { test } from "../support/fixtures.js";

test("the slider shows more and fewer of the detector's finds, with no new search", async ({
  app,
  page,
}) => {
  await app.open();
  await app.search("vehicles");
  await expect(app.status).toHaveText("Complete");
  const count = async () => (await app.stored("review")).length;
  const slide = async (value) => {
    await Promise.all([page.waitForResponse(/rerank/), page.getByLabel("Threshold").fill(value)]);
    const now = await count();
    await expect(page.locator(".status")).toContainText(now ? `Found ${now} vehicle` : "Nothing");
    return now;
  };
  const usual = await count();
  expect(await slide("0.05")).toBeGreaterThanOrEqual(usual);
  await app.expectAccessible();

  await page.reload();
  await app.ready();
  await expect(page.getByLabel("Threshold")).toHaveValue("0.05");
  expect(await slide("0.95")).toBeLessThan(usual);
  expect(await slide("0.4")).toBe(usual);
  expect(await (await page.request.get(`${app.url}/api/searches`)).json()).toHaveLength(1);
});
