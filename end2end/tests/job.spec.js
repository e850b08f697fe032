import { expect } from "@playwright/test";

import { test } from "../support/fixtures.js";

test("an analyst lists the solar roofs of a district, reviews them and hands over a file", async ({
  app,
  page,
}) => {
  await app.open([], "");
  await expect(page.getByText("Synthetic imagery: a drawn town")).toBeVisible();
  await app.expectAccessible();
  await page.getByLabel("Place, coordinates or maps link").fill("35°00'00\"N 30°00'00\"W");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/map=18.00\/35.000000\/-30.000000/);

  await page.getByRole("button", { name: "Draw a rectangle" }).click();
  await page.mouse.click(520, 180);
  await page.mouse.click(1100, 640);
  await page.getByRole("button", { name: "Find solar panels" }).click();
  await expect(app.status).toHaveText("Complete");
  const legend = page.getByRole("list", { name: "Legend" });
  const found = parseInt(await legend.innerText());
  expect(found).toBeGreaterThan(5);

  const card = page.getByRole("region", { name: "Selected feature" });
  for (const key of ["j", "a", "r", "r", "u"]) await page.keyboard.press(key);
  await expect(app.rows.nth(2)).toHaveAttribute("aria-selected", "true");
  await expect(legend).toContainText(`${found - 1} solar panels`);
  await page.keyboard.press("e");
  await page.keyboard.type("<b>Town hall</b>\n");
  await expect(app.rows.nth(2)).toContainText("<b>Town hall</b>");
  await app.expectAccessible();

  await page.keyboard.press("n");
  await page.mouse.click(600, 600);
  await expect(card).toContainText("added by you");
  await card.getByLabel("Category").fill("Skylights");
  await page.keyboard.press("Enter");
  await expect(legend).toContainText("1 skylight");
  await page.keyboard.press("m");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: /^Accept \d+ shown/ }).click();
  await expect(page.getByRole("button", { name: "Accept 0 shown" })).toBeDisabled();

  await page.reload();
  await expect(legend).toContainText("1 skylight");
  await page.getByRole("button", { name: "Export…" }).click();
  await page.getByLabel("Outlines rather than points").uncheck();
  const { features } = JSON.parse(await app.download("GeoJSON"));
  expect(features).toHaveLength(found);
  expect(features.every(({ properties }) => properties.review === "accepted")).toBe(true);
  const hall = features.find(({ properties }) => properties.name === "<b>Town hall</b>");
  expect(features.at(-1).geometry.coordinates[0]).toBeCloseTo(hall.geometry.coordinates[0], 6);

  await legend.getByRole("button", { name: "1 skylight" }).click();
  await page.getByRole("button", { name: "Export…" }).click();
  await expect(page.getByLabel("Only those that pass the filter")).toBeChecked();
  await app.expectAccessible();
  expect((await app.download("CSV")).trim().split("\n")).toHaveLength(2);
  expect(await app.download("Numbered image")).toContain("manifest.json");
});

test("searches are kept, and Back returns to the one before", async ({ app, page }) => {
  await app.open();
  await app.search("rusty cars");
  await expect(page.getByRole("alert")).toContainText("cannot apply “rusty”");
  await page.getByRole("button", { name: "Find all vehicles" }).click();
  await expect(app.rows.first()).toContainText("Vehicle");
  await expect(app.status).toHaveText("Complete");
  await app.search("now the pools");
  await expect(app.rows.first()).toContainText("Swimming pool");
  await page.goBack();
  await expect(app.rows.first()).toContainText("Vehicle");

  await page.getByRole("button", { name: "Switch between light and dark" }).click();
  await page.getByRole("button", { name: "History" }).click();
  const entries = page.locator(".history li");
  await entries.first().getByLabel("Keep on the map").check();
  await entries.first().getByRole("button", { name: "Rename" }).click();
  await page.getByLabel("New name").fill("Pools, east side");
  await page.keyboard.press("Enter");
  await expect(entries.first()).toContainText("Pools, east side");
  await app.expectAccessible();
  await entries.last().getByRole("button", { name: "Delete" }).click();
  await page.getByRole("button", { name: "Delete for good" }).click();
  await expect(entries).toHaveCount(1);
  await entries.first().getByRole("button", { name: "Run again" }).click();
  await expect(app.rows.first()).toContainText("Swimming pool");
});
