import { expect } from "@playwright/test";

import { test } from "../support/fixtures.js";

const zone = (name, code, west, east) => ({
  type: "Feature",
  properties: { name, code },
  geometry: {
    type: "Polygon",
    coordinates: [
      [
        [west, 34.9995],
        [east, 34.9995],
        [east, 35.0005],
        [west, 35.0005],
        [west, 34.9995],
      ],
    ],
  },
});

test("an answer leads, follows its reviews, and is edited by chips and follow-ups", async ({
  app,
  page,
}) => {
  await app.open();
  await page.getByLabel("What to find").fill("how many houses have PV?");
  await expect(page.locator(".draft-reading")).toHaveText("Find buildings with solar panels.");
  await page.keyboard.press("Enter");
  const answer = page.locator(".answer");
  await expect(answer).toContainText(/\d+ of \d+ buildings \(.+%\) have solar panels: .+ kWp/);
  const [, houses] = (await answer.innerText()).match(/of (\d+) buildings/);
  await app.expectAccessible();

  await page.getByLabel("kWp for each square metre").fill("0.15");
  await page.keyboard.press("Enter");
  await expect(answer).toContainText("Power assumes 0.15 kWp");
  await app.rows.first().click();
  await app.press("r");
  await expect(answer).toContainText(`of ${houses - 1} buildings`);

  await app.search("and without?");
  await expect(answer).toContainText(new RegExp(`of ${houses - 1} buildings .+ no solar panels`));
  await page.getByRole("button", { name: "Remove “without solar panels”" }).click();
  await expect(page.locator(".status")).toContainText(
    `Found ${houses - 1} buildings, after review (1 rejected).`,
  );
});

test("zones are named by a chosen field, totalled, shaded and kept over a reload", async ({
  app,
  page,
}) => {
  await app.open();
  const features = [zone("West", "W1", -30.0008, -30), zone("<b>East</b>", "E1", -30, -29.9992)];
  await page.getByText("Total by districts or parcels").click();
  await page.getByLabel("Zones", { exact: true }).setInputFiles({
    name: "districts.geojson",
    mimeType: "application/json",
    buffer: Buffer.from(JSON.stringify({ type: "FeatureCollection", features })),
  });
  await expect(page.locator(".search .primary")).toHaveText("Search zones");
  await app.search("houses by district");
  const table = page.getByRole("region", { name: "Totals by zone" });
  await expect(table.getByRole("rowheader")).toHaveText(["West", "<b>East</b>"]);
  await table.getByRole("button", { name: "Count" }).click();
  await expect(page.locator(".ramp")).toBeVisible();
  await app.expectAccessible();

  await Promise.all([
    page.waitForResponse(/zones\?field=code/),
    page.getByLabel("Name them by").selectOption("code"),
  ]);
  await app.search("the 3 largest");
  await expect(table.getByRole("rowheader")).toContainText([/[WE]1/, /[WE]1/]);
  await page.reload();
  await app.ready();
  await expect(app.rows).toHaveCount(3);
  await expect(table.getByRole("row")).toHaveCount(3);
});
