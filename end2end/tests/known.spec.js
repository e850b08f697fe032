import { expect } from "@playwright/test";

import { reply, test, thing } from "../support/fixtures.js";

test("finds are compared with a register and with OpenStreetMap, and filtered by that", async ({
  app,
  mock,
  page,
}) => {
  const pool = (name, x) => ({ ...thing(name, x, 0.45), category: "swimming_pool" });
  const tags = { leisure: "swimming_pool" };
  const elements = [
    { type: "node", id: 1, lon: -30, lat: 35, tags },
    { type: "node", id: 2, lon: -30, lat: 35.0003, tags: { ...tags, name: "Old baths" } },
  ];
  mock.handle = ({ url }, response) =>
    url === "/overpass"
      ? response.end(JSON.stringify({ elements }))
      : reply(response, [pool("Middle", 0.45), pool("West", 0.05)]);
  await app.open([...mock.asModel, "--overpass-url", `${mock.url}/overpass`]);
  await page.getByText("Compare with what is known").click();
  await page.getByLabel("OpenStreetMap").check();
  const buffer = Buffer.from("Permit ID;Lat;Lon\r\nP-7;35,0001;-30\r\n");
  await page
    .getByLabel("Register")
    .setInputFiles({ name: "declared.csv", mimeType: "text/csv", buffer });
  await page.getByText("Compared with declared.csv and OpenStreetMap").click();
  await app.search("pools");
  await expect(app.status).toHaveText("Complete");
  await expect(app.rows).toHaveText([
    /in register · in OSM/,
    /not in register · not in OSM/,
    /Old baths.*from OSM/,
  ]);
  expect(await app.download("CSV")).toContain("matched,P-7,matched,node/1");

  await page.getByText("Sort and filter").click();
  await page.getByLabel("Mapped").selectOption("Not in OSM");
  await expect(app.rows).toHaveText([/West/]);
  await app.expectAccessible();
});
