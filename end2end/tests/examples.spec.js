import { expect } from "@playwright/test";

import { EXAMPLE_MODEL, middle, test } from "../support/fixtures.js";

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

  app.expectInConsole(/status of 409/);
  page.once("dialog", (question) => question.dismiss());
  await page.getByRole("button", { name: "Save examples" }).click();
  await expect(page.getByText("Not saved. Choose another name.")).toBeVisible();

  // Ranking again may take out the very find that is on the card.
  await rerankAfter(() => page.getByLabel("Threshold").fill("0.1"));
  await app.rows.filter({ hasNotText: "Rejected" }).first().click();
  await rerankAfter(() => page.getByLabel("Threshold").fill("0.9"));
  await expect(app.card).toContainText("below the threshold");
  await rerankAfter(() => app.card.getByRole("button", { name: "Accept" }).click());
  expect(await app.stored("review")).toContain("accepted");
  await expect(page.getByRole("alert")).toBeHidden();

  await page.getByRole("button", { name: "Close this search" }).click();
  page.once("dialog", (question) => question.dismiss());
  await page.getByRole("button", { name: "Forget lidos" }).click();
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
