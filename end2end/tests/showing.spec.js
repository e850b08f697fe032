import { expect } from "@playwright/test";

import { EXAMPLE_MODEL, reply, test, thing } from "../support/fixtures.js";

/** The middle of the map, which the panel leaves clear. */
async function middle(page) {
  const [{ width, height }, panel] = [
    page.viewportSize(),
    await page.locator("#panel").boundingBox(),
  ];
  return [(panel.x + panel.width + width) / 2, height / 2];
}

test("an unknown thing is found from one box, tuned, saved and found again by name", async ({
  app,
  page,
}) => {
  await app.open(EXAMPLE_MODEL);
  const body = { data: { query: "pools", source: "sample" } };
  const { id } = await (await page.request.post(`${app.url}/api/searches`, body)).json();
  await page.request.get(`${app.url}/api/searches/${id}?wait=60`);
  const pools = await (await page.request.get(`${app.url}/api/searches/${id}/features`)).json();
  const away = ({ geometry }) =>
    Math.hypot(geometry.coordinates[0] + 30, geometry.coordinates[1] - 35);
  const [west, south, east, north] = pools.sort((a, b) => away(a) - away(b))[0].bbox;
  await page.goto(`${app.url}#map=18.3/${(south + north) / 2}/${(west + east) / 2}`);

  await app.search("lidos");
  await page.getByRole("alert").getByRole("button", { name: "Mark an example" }).click();
  const [[x, y], perDegree] = [await middle(page), (512 * 2 ** 18.3) / 360];
  const half = [
    ((east - west) / 2) * perDegree,
    (((north - south) / 2) * perDegree) / Math.cos(0.611),
  ];
  await page.mouse.click(x - half[0], y - half[1]);
  await page.mouse.click(x + half[0], y + half[1]);
  await page.getByRole("button", { name: "Find more like these" }).click();
  await expect(app.status).toHaveText("Complete", { timeout: 120_000 });
  const [legend, found] = [page.getByRole("list", { name: "Legend" }), await app.rows.count()];
  await expect(legend).toContainText(`${found} lidos`);
  expect(found).toBeGreaterThan(1);
  await app.expectAccessible();

  const rerankAfter = async (act) => {
    const [response] = await Promise.all([page.waitForResponse(/rerank/), act()]);
    return response.json();
  };
  const slid = await rerankAfter(() => page.getByLabel("Threshold").fill("0.7"));
  expect(slid.threshold).toBe(0.7);
  await app.rows.first().click();
  const judged = await rerankAfter(() => page.keyboard.press("r"));
  expect(parseInt(judged.summary.replace("Found", ""))).toBeLessThan(found);
  await expect(page.locator(".status")).toContainText(judged.summary);
  await page.getByRole("button", { name: "Save examples" }).click();
  await expect(page.getByText("Saved. Search for “lidos”")).toBeVisible();

  await page.getByRole("button", { name: "Close this search" }).click();
  await page.getByRole("button", { name: "Find lidos" }).click();
  await expect(app.status).toHaveText("Complete", { timeout: 120_000 });
  await app.rows.last().click();
  const before = new URL(page.url()).hash.split("search=")[1];
  await page.getByRole("button", { name: "More like this" }).click();
  await expect(page).not.toHaveURL(new RegExp(before));
  await expect(page.getByRole("region", { name: "Selected feature" })).toBeHidden();
  await expect(app.status).toHaveText("Complete", { timeout: 120_000 });
  await app.rows.last().click();
  await expect(page.getByText("You marked it as an example")).toBeVisible();
});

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
  await page.getByLabel("Mapped").selectOption("Not in OpenStreetMap");
  await expect(app.rows).toHaveText([/West/]);
  await app.expectAccessible();
});

test("a rough click and a few words pick a feature, offer a choice or offer a closer look", async ({
  app,
  mock,
  page,
}) => {
  const boat = (name, x, side) => ({
    ...thing(name),
    box: { x: x - side / 2, y: 0.5 - side / 2, width: side, height: side },
  });
  mock.handle = (_request, response) =>
    reply(response, [boat("Ferry", 0.472, 0.03), boat("Dinghy", 0.528, 0.018)]);
  await app.open(mock.asModel);
  await app.search("boats");
  await expect(app.status).toHaveText("Complete");
  const [card, pointer] = ["Selected feature", "Point something out"].map((name) =>
    page.getByRole("region", { name }),
  );
  const point = async (words) => {
    await pointer.getByLabel("What you mean").fill(words);
    await page.keyboard.press("Enter");
  };

  await page.mouse.click(...(await middle(page)));
  await point("this boat");
  await expect(pointer.getByRole("button", { name: /Ferry|Dinghy/ })).toHaveCount(2);
  await app.expectAccessible();
  await app.search("the large boat");
  await expect(card.getByLabel("Name")).toHaveValue("Ferry");
  expect(mock.requests).toHaveLength(1);

  await page.keyboard.press("Escape");
  await page.mouse.click(600, 620);
  await point("this buoy");
  await pointer.getByRole("button", { name: "Look closer here" }).click();
  await expect(page.getByRole("heading", { name: "buoys" })).toBeVisible();
});
