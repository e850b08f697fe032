import { expect } from "@playwright/test";

import { middle, reply, test, thing } from "../support/fixtures.js";

const button = (page, name) => page.getByRole("button", { name, exact: true });
const file = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
const INSIDE = "Searches stay inside the outlined area";

test("a box is dragged out, and a polygon closes on its first corner", async ({ app, page }) => {
  await app.open();
  const [x, y] = await middle(page);
  await button(page, "Draw a rectangle to search").click();
  await page.mouse.move(x - 100, y - 100);
  await page.mouse.down();
  await page.mouse.move(x + 100, y + 100, { steps: 4 });
  await page.mouse.up();
  await expect(page.getByText(INSIDE)).toBeVisible();
  await button(page, "Clear").click();

  await button(page, "Draw a polygon to search").click();
  for (const [right, down] of [
    [-100, -100],
    [100, -100],
    [0, 100],
    [-98, -99],
  ])
    await page.mouse.click(x + right, y + down);
  await expect(page.getByText(INSIDE)).toBeVisible();
});

test("one drop holds an image, its area, a register and a bad file", async ({ app, page }) => {
  await app.open();
  const tile = await page.request.get(`${app.url}/api/sources/sample/tiles/18/109226/103834`);
  const image = [
    file("ortho.png", await tile.body()),
    file("ortho.pgw", "0.000002\n0\n0\n-0.000002\n8\n47"),
  ];
  const ring = [
    [8, 46.999],
    [8.001, 46.999],
    [8.001, 47],
    [8, 46.999],
  ];
  const point = { type: "Point", coordinates: [8.0005, 46.9995] };
  const picker = page.locator(".toolbar input[type=file]");
  await picker.setInputFiles([
    file("site.geojson", JSON.stringify({ type: "Polygon", coordinates: [ring] })),
    file("broken.tif", "no image"),
    file("permits.geojson", JSON.stringify({ type: "Feature", properties: {}, geometry: point })),
    ...image,
  ]);
  await expect(page.getByRole("alert")).toContainText("broken.tif");
  await expect(page.getByText(INSIDE)).toBeVisible();
  await expect(page.locator("#panel")).toContainText("permits.geojson");

  await picker.setInputFiles(image);
  const uploads = page.getByLabel("Imagery", { exact: true }).locator("option[value^=upload]");
  await expect(uploads).toHaveCount(2);
  expect(new Set(await uploads.allTextContents()).size).toBe(2);
  await expect(page.getByRole("alert")).toBeHidden();
});

test("a link goes to its pin, and the list of places closes", async ({ app, mock, page }) => {
  const place = (name) => ({ properties: { name }, geometry: { coordinates: [8, 47] } });
  mock.handle = (_request, response) =>
    response.end(JSON.stringify({ features: ["Zug", "Zugspitze"].map(place) }));
  await app.open(["--places-url", mock.url]);
  const go = async (text) => {
    await page.getByLabel("Place, coordinates or maps link").fill(text);
    await page.keyboard.press("Enter");
  };
  await go("Zug");
  const places = page.getByRole("list", { name: "Places" });
  await expect(places).toBeVisible();
  await page.mouse.click(...(await middle(page)));
  await expect(places).toBeHidden();
  await go("https://www.google.com/maps/place/Tower/@48.85,2.28,15z/data=!3m1!3d48.8584!4d2.2945");
  await expect(page).toHaveURL(/48\.8584\d*\/2\.2945/);
});

test("a download is named in the script of its search", async ({ app, mock, page }) => {
  mock.handle = (_request, response) => reply(response, [thing("Boat", 0.4, 0.4)]);
  await app.open(mock.asModel);
  await app.search("漁船");
  await expect(app.status).toHaveText("Complete");
  await button(page, "Export…").click();
  const saved = page.waitForEvent("download");
  await page.getByRole("link", { name: "CSV" }).click();
  expect((await saved).suggestedFilename()).toBe("漁船.csv");
});

test("an added feature takes the category that is showing", async ({ app, page }) => {
  await app.open();
  await app.search("pools and cars");
  await expect(app.status).toHaveText("Complete");
  for (const [index, name] of ["vehicle", "swimming pool"].entries()) {
    await page.getByRole("list", { name: "Legend" }).getByRole("button", { name }).click();
    await button(page, "Add a missed one").click();
    const [x, y] = await middle(page);
    await page.mouse.click(x - 250 + 500 * index, y + 200);
    await expect(app.card.getByLabel("Category")).toHaveValue(name);
  }
});
