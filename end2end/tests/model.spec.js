import { expect } from "@playwright/test";

import { reply, say, test, thing } from "../support/fixtures.js";

const ZOOM = { region: { x: 0.5, y: 0.5, width: 0.3, height: 0.3 }, reason: "Specks by the pier" };
const HOSTILE = "<img src=x onerror=alert(1)>";

/** Pass 1 finds one boat. Pass 2 streams another, and then waits. */
function holdPassTwo(mock) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  mock.handle = async (_request, response) => {
    if (mock.requests.length === 1) return reply(response, [thing(HOSTILE, 0.1, 0.1)], [ZOOM]);
    say(
      response,
      `{"summary": "Two hulls", "features": [${JSON.stringify(thing("Ferry", 0.4, 0.4))}`,
    );
    await released;
    say(response, '], "isComplete": true}').end();
  };
  return release;
}

test("features show before the search ends, a reload picks it up, and they can be downloaded", async ({
  app,
  mock,
  page,
}) => {
  const release = holdPassTwo(mock);
  await app.open(mock.asModel);
  await expect(page.getByText(/Words and images go to mock at 127.0.0.1/)).toBeVisible();
  await app.search("boats");
  for (const step of [() => {}, () => page.reload()]) {
    await step();
    await expect(app.rows).toHaveCount(2);
    await expect(app.status).toHaveText("Running");
    await expect(page.locator(".looking")).toContainText(
      "Pass 2 of 3 · region 1 of 1Specks by the pierTwo hulls",
    );
  }
  release();
  await expect(app.status).toHaveText("Complete");
  expect(mock.requests).toHaveLength(2);
  await expect(app.rows.first()).toContainText(HOSTILE);
  const { features } = JSON.parse(await app.download("GeoJSON"));
  expect(features.map(({ properties }) => properties.name)).toEqual([HOSTILE, "Ferry"]);

  await page.getByRole("button", { name: "Passes" }).click();
  const inner = page.locator(".passes ol ol");
  await expect(inner).toContainText("Specks by the pier");
  await expect(inner.locator("img")).toHaveJSProperty("naturalWidth", 320);
  await app.expectAccessible();
});

test("a lost server is picked up again, and the search that it cut short says so", async ({
  app,
  mock,
  page,
}) => {
  holdPassTwo(mock);
  await app.open(mock.asModel);
  await app.search("boats");
  await expect(app.rows).toHaveCount(2);
  await app.kill();
  await expect(page.getByText("The connection to the server is lost")).toBeVisible();
  await app.serve(mock.asModel, new URL(app.url).port);
  await expect(app.status).toHaveText("Partial");
  await expect(page.getByText("This search was cut short")).toBeVisible();
  await expect(app.rows).toHaveCount(2);
});

test("Stop keeps what was found", async ({ app, mock, page }) => {
  holdPassTwo(mock);
  await app.open(mock.asModel);
  await app.search("boats");
  await expect(app.rows).toHaveCount(2);
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(app.status).toHaveText("Stopped");
  await expect(app.rows).toHaveCount(2);
});

test("a model is connected in the dialog, and its failure says what to do", async ({
  app,
  mock,
  page,
}) => {
  mock.handle = (_request, response) =>
    response.writeHead(401).end('{"error": {"message": "Wrong key sk-secret"}}');
  await app.open();
  await app.search("boats");
  await page.getByRole("alert").getByRole("button", { name: "Connect a model" }).click();
  await page.getByLabel("Model", { exact: true }).fill("mock");
  await page.getByLabel("Base URL").fill(`${mock.url}/v1`);
  await page.getByLabel("API key").fill("sk-secret");
  await page.getByRole("button", { name: "Test" }).click();
  await expect(page.getByRole("dialog")).toContainText("Check the API key");
  await app.expectAccessible();
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();

  await app.search("boats");
  await expect(app.status).toHaveText("Failed");
  await expect(page.getByRole("alert")).toContainText("Check the API key");
  await expect(page.locator("body")).not.toContainText(/sk-secret|Nothing found/);
  expect(mock.requests.at(-1).headers.authorization).toBe("Bearer sk-secret");
});

test("a thorough search tells its cost first, and hybrid is one click away", async ({
  app,
  mock,
  page,
}) => {
  mock.handle = ({ body }, response) =>
    reply(response, body.includes("candidates") ? [{ name: "Picked", marks: [1] }] : []);
  await app.open(mock.asModel);
  await page.getByText(/Words and images go to/).click();
  await page.getByLabel("Thorough").check();
  await app.search("solar panels");
  await expect(page.getByRole("alert")).toContainText("at least 2 model calls");
  expect(mock.requests).toHaveLength(0);
  await page.getByRole("button", { name: "Start" }).click();
  await page.getByRole("button", { name: /^Hybrid/ }).click();
  await expect(app.rows.first()).toContainText(/Picked.*m²/);
});

test("a spent budget is explained without a flag", async ({ app, mock, page }) => {
  holdPassTwo(mock);
  await app.open([...mock.asModel, "--max-calls", "1"]);
  await app.search("boats");
  await expect(app.status).toHaveText("Partial");
  await expect(page.locator(".status")).toContainText(
    "is spent. Raise the budget in the model settings",
  );
  await expect(page.locator("#panel")).not.toContainText("--");
});
