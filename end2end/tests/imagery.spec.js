import { expect } from "@playwright/test";

import { reply, test, thing } from "../support/fixtures.js";

const file = (name, content) => ({
  name,
  mimeType: "application/octet-stream",
  buffer: Buffer.from(content),
});

/** A 512 px piece of the sample town. */
async function tile(app, page) {
  return (await page.request.get(`${app.url}/api/sources/sample/tiles/18/109226/103834`)).body();
}

test.beforeEach(({ mock }) => {
  mock.handle = (_request, response) => reply(response, [thing("Middle", 0.45, 0.45)]);
});

test("a pasted screenshot is searched in pixels, and then placed", async ({ app, mock, page }) => {
  await app.open(mock.asModel);
  await page.evaluate(
    (bytes) => {
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([new Uint8Array(bytes)], "image.png"));
      dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    },
    [...(await tile(app, page))],
  );
  await expect(page.getByText("This image has no position")).toBeVisible();
  await app.search("boats");
  await expect(app.status).toHaveText("Complete");
  const [plain] = JSON.parse(await app.download("GeoJSON")).features;
  expect(plain.geometry).toBeNull();
  expect(plain.properties.pixel_box[0]).toBeCloseTo(230.4, 0);

  await app.rows.first().click();
  await app.press("a");
  await expect(app.rows.first()).toContainText("Accepted");

  const place = async (link) => {
    await page.getByLabel("Centre, or the map's link").fill(`https://www.google.com/maps/@${link}`);
    await page.getByRole("button", { name: "Place", exact: true }).click();
  };
  const expectAt = async (longitude) => {
    await expect(page).toHaveURL(new RegExp(`/${longitude}.*search=`));
    await expect(app.rows.first()).toContainText("Accepted");
    const [placed] = JSON.parse(await app.download("GeoJSON")).features;
    expect(placed.geometry.coordinates[0]).toBeCloseTo(longitude, 5);
  };
  await page.getByRole("button", { name: "Place it…" }).click();
  await place("32.816267,130.803479,0z");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("zoom");
  await place("48.8584,2.2945,19z");
  await expectAt(2.2945);
  await page.getByRole("button", { name: "Correct its place" }).click();
  await place("32.8162,130.8034,19z");
  await expectAt(130.8034);
});

test("a file that is not used is named", async ({ app, page }) => {
  await app.open();
  const picker = page.locator(".toolbar input[type=file]");
  await picker.setInputFiles(file("ortho.ecw", "not a world file"));
  await expect(page.getByRole("alert")).toContainText("ortho.ecw");
  await picker.setInputFiles([
    file("a.png", await tile(app, page)),
    file("b.pgw", "1\n0\n0\n-1\n0\n0"),
  ]);
  await expect(page.getByRole("alert")).toContainText("b.pgw");
});

test("an image with a world file flies the map there, and an area file bounds the search", async ({
  app,
  mock,
  page,
}) => {
  await app.open(mock.asModel);
  const picker = page.getByRole("region", { name: "Map tools" }).locator("input[type=file]");
  await picker.setInputFiles([
    file("a.jpg", await tile(app, page)),
    file("a.jgw", "2e-6\n0\n0\n-2e-6\n10\n50\n"),
  ]);
  await expect(page).toHaveURL(/49.999\d+\/10.000/);
  const ring = [
    [10, 50],
    [10.0004, 50],
    [10.0004, 49.9996],
    [10, 49.9996],
    [10, 50],
  ];
  await picker.setInputFiles(
    file("plot.geojson", JSON.stringify({ type: "Polygon", coordinates: [ring] })),
  );
  await page.getByRole("button", { name: "Search area" }).click();
  await expect(app.status).toHaveText("Complete");
  const [feature] = JSON.parse(await app.download("GeoJSON")).features;
  expect(feature.geometry.coordinates[0]).toBeCloseTo(10.0002, 5);

  await picker.setInputFiles(file("broken.tif", "II*\0junk"));
  await expect(page.getByRole("alert")).toContainText("broken.tif is damaged");
});

test("a source that may not be proxied is searched through the canvas", async ({
  app,
  mock,
  page,
}) => {
  const service = `name = "direct"\nkind = "direct"\nattribution = "<b>Theirs</b>"\ntemplate = "${mock.url}/tiles/{z}/{x}/{y}"`;
  app.write("catalogue.toml", `[[service]]\n${service}`);
  await app.serve(mock.asModel);
  const [picture, asModel] = [await tile(app, page), mock.handle];
  mock.handle = (request, response) =>
    request.url.startsWith("/tiles")
      ? response.writeHead(200, { "access-control-allow-origin": "*" }).end(picture)
      : asModel(request, response);
  await page.goto(`${app.url}#map=18/60/25`);
  await app.ready();
  await expect(page.locator(".maplibregl-ctrl-attrib")).toContainText("<b>Theirs</b>");
  await app.search("boats");
  await expect(app.status).toHaveText("Complete");
  const { features, search } = JSON.parse(await app.download("GeoJSON"));
  expect(features[0].geometry.coordinates[0]).toBeCloseTo(25, 5);
  expect(features[0].geometry.coordinates[1]).toBeCloseTo(60, 5);
  expect(search.attribution).toEqual(["<b>Theirs</b>"]);
  expect(search.coverage.share).toBe(1);
  expect(
    mock.requests.filter(({ headers }) => headers["user-agent"].startsWith("geoloupe")),
  ).toHaveLength(1);
});

test("a place is found by name, and a view with no imagery says so", async ({
  app,
  mock,
  page,
}) => {
  const place = (name, lon) => ({
    geometry: { coordinates: [lon, 48] },
    properties: { name, extent: [lon - 0.1, 48.1, lon + 0.1, 47.9] },
  });
  mock.handle = (_request, response) =>
    response.end(JSON.stringify({ features: [place("Paris", 2), place("Paris, Texas", -95)] }));
  await app.open(["--places-url", mock.url]);
  await page.keyboard.press("g");
  await page.keyboard.type("Paris & more\n");
  await page.getByRole("button", { name: "Paris, Texas" }).click();
  await expect(page).toHaveURL(/\/-95.0000/);
  expect(mock.requests[0].url).toBe("/api?q=Paris+%26+more&limit=5&lang=en");
  await expect(page.getByText("There is no imagery here")).toBeVisible();
  await page.goBack();
  await expect(page.getByText("Synthetic imagery: a drawn town")).toBeVisible();
});

test("the world map shows where imagery is sharp, and a scene is found for a place", async ({
  app,
  mock,
  page,
}) => {
  const scene = (id, datetime) => ({
    type: "Feature",
    id,
    bbox: [-30.01, 34.99, -29.99, 35.01],
    properties: { datetime, gsd: 0.05, license: "CC-BY-4.0" },
    assets: { visual: { href: `${mock.url}/${id}.tif`, type: "image/tiff", roles: ["visual"] } },
  });
  const features = [scene("spring", "2024-04-02T00:00:00Z")];
  mock.handle = (_request, response) =>
    response.end(JSON.stringify({ type: "FeatureCollection", features }));
  const tiles = `template = "${mock.url}/{z}/{x}/{y}"`;
  app.write(
    "catalogue.toml",
    `[[stac]]\nname = "town"\nurl = "${mock.url}/search"\n` +
      `[[service]]\nname = "alps"\n${tiles}\nmax_zoom = 20\nbbox = [6, 45, 11, 48]`,
  );
  await app.open();
  await page.getByRole("button", { name: "Imagery…" }).click();
  await page.getByRole("button", { name: "Find imagery here" }).click();
  await expect(page.getByLabel("Imagery on offer")).toContainText(/2024-04-02.*0\.05.*CC-BY-4\.0/);
  await app.expectAccessible();
  await page.keyboard.press("Escape");
  await page.goto(`${app.url}#map=3/40/0`);
  await expect(page.getByText("The boxes show where the open imagery is sharp")).toBeVisible();
});
