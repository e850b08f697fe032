import { expect } from "@playwright/test";

import { reply, say, test } from "../support/fixtures.js";

const REGISTER = {
  name: "declared.csv",
  mimeType: "text/csv",
  buffer: Buffer.from("lat,lon\n35,-30\n"),
};

async function drawRectangle(page) {
  await page.getByRole("button", { name: "Draw a rectangle" }).click();
  await page.mouse.click(600, 300);
  await page.mouse.click(900, 500);
}

test("a cost question does not start a search that has changed since", async ({
  app,
  mock,
  page,
}) => {
  mock.handle = (_request, response) => reply(response, []);
  await app.open(mock.asModel);
  await page.getByText(/Words and images go to/).click();
  await page.getByLabel("Thorough").check();
  await app.search("boats");
  const start = page.getByRole("button", { name: "Start" });
  for (const change of [
    () => page.getByLabel("What to find").fill("cranes"),
    () => page.getByRole("button", { name: "Zoom in" }).click(),
    () => drawRectangle(page),
    () => page.getByLabel("Register").setInputFiles(REGISTER),
  ]) {
    await expect(start).toBeVisible();
    await change();
    await expect(start).toBeHidden();
    await page.getByRole("button", { name: "Ask again" }).click();
  }
  expect(mock.requests).toHaveLength(0);
  await start.click();
  await expect(page.getByRole("heading", { name: "cranes" })).toBeVisible();
  await expect(page.locator(".status")).toContainText("compared with declared.csv");
});

test("a search that is replaced stops calling the model", async ({ app, mock, page }) => {
  mock.handle = ({ body }, response) =>
    body.includes("cranes") ? reply(response, []) : say(response, '{"summary": "Water');
  await app.open(mock.asModel);
  await app.search("boats");
  await expect(page.locator(".looking")).toContainText("Pass 1");
  await app.search("cranes");
  await expect(page.getByText("“boats” was stopped")).toBeVisible();
  await page.getByRole("button", { name: "History" }).click();
  await expect(page.locator(".history li").last()).toContainText("Stopped");
});

test("a reload keeps who looks, the area and the register", async ({ app, mock, page }) => {
  await app.open(mock.asModel);
  await page.getByText(/Words and images go to/).click();
  await page.getByLabel("Who looks").selectOption("Built-in detector");
  await drawRectangle(page);
  await page.getByText("Compare with what is known").click();
  await page.getByLabel("Register").setInputFiles(REGISTER);
  await page.getByLabel("A record may lie").fill("3");
  await page.keyboard.press("Tab");

  await page.reload();
  await app.ready();
  await expect(page.getByText("The built-in detector looks")).toBeVisible();
  await expect(page.getByRole("button", { name: "Search area" })).toBeVisible();
  await app.search("pools");
  await expect(page.locator(".status")).toContainText("compared with declared.csv, within 3 m");
  expect(mock.requests).toHaveLength(0);

  await page.getByText("The next search is compared with").click();
  await page.getByRole("button", { name: "Remove", exact: true }).click();
  await page.getByLabel("Register").first().setInputFiles(REGISTER);
  await expect(page.getByLabel("A record may lie")).toHaveValue("");
  await app.search("cars");
  await expect(page.locator(".status")).toContainText("within 25 m");
});

test("a register of 300,000 records is compared", async ({ app, page }) => {
  const rows = Array.from(
    { length: 300_000 },
    (_, row) => `P${row},${35 + (row % 600) / 1e3},${-30 + Math.floor(row / 600) / 1e3}`,
  );
  await app.open();
  await page
    .getByLabel("Register")
    .setInputFiles({ ...REGISTER, buffer: Buffer.from(`id,lat,lon\n${rows.join("\n")}`) });
  await expect(page.locator("summary", { hasText: "declared.csv" })).toBeVisible();
  await app.search("pools");
  await expect(page.locator(".status")).toContainText("In the register:");
});

test("a pronoun keeps the last area only when it stands for the last finds", async ({
  app,
  mock,
  page,
}) => {
  await app.openBoats(mock, 1);
  await page.getByRole("button", { name: "Zoom in" }).click();
  await expect(page).toHaveURL(/map=19.6/);
  for (const words of ["only the red ones", "find cars and count them"]) {
    await app.search(words);
    await expect(page.getByRole("heading", { name: words })).toBeVisible();
  }
  const [cars, red, boats] = await (await page.request.get(`${app.url}/api/searches`)).json();
  expect(red.bbox).toEqual(boats.bbox);
  expect(cars.bbox).not.toEqual(boats.bbox);
});
