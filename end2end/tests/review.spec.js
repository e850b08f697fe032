import { expect } from "@playwright/test";

import { middle, test } from "../support/fixtures.js";

const [PENDING, ACCEPTED, REJECTED] = ["pending", "accepted", "rejected"];

test("each card shows and saves its own text, and Escape saves nothing", async ({
  app,
  mock,
  page,
}) => {
  await app.openBoats(mock, 3);
  await app.press("je");
  await page.keyboard.type("Mayor's boat\nctruck\n");
  await app.press("a");
  await expect(app.card.getByLabel("Name")).toHaveValue("Boat 2");
  await expect(app.card.getByLabel("Category")).toHaveValue("boat");
  await page.keyboard.type("ctruck\nea mistake");
  await page.keyboard.press("Escape");
  await expect(app.card.getByLabel("Name")).toHaveValue("Boat 2");
  await app.press("R");
  await expect.poll(() => app.stored("review")).toEqual([ACCEPTED, REJECTED, PENDING]);
  expect(await app.stored("category")).toEqual(["truck", "truck", "boat"]);
  expect(await app.stored("name")).toEqual(["Mayor's boat", "Boat 2", "Boat 3"]);
  await expect(page.locator(".status")).toContainText("after review (1 rejected)");
});

test("undo and the key after it act on the same feature, and a double click decides once", async ({
  app,
  mock,
  page,
}) => {
  await app.openBoats(mock, 4);
  await page.route("**/features", async (route) => {
    await new Promise((resolve) => setTimeout(resolve, 300));
    await route.continue();
  });
  await app.press("jrua");
  await app.card.getByRole("button", { name: "Reject" }).dblclick({ delay: 50 });
  await expect(app.rows.nth(1)).toContainText("Rejected");
  await expect(app.card.getByLabel("Name")).toHaveValue("Boat 3");
  expect(await app.stored("review")).toEqual([ACCEPTED, REJECTED, PENDING, PENDING]);
});

test("a second tab cannot overturn a verdict, and hears of it", async ({
  app,
  mock,
  page,
  context,
}) => {
  app.expectInConsole(/status of 409|ERR_FAILED/);
  await app.openBoats(mock);
  await page.route("**/changes*", (route) => route.abort());
  const other = await context.newPage();
  await other.goto(page.url());
  await expect(other.getByRole("listbox").getByRole("option")).toHaveCount(5);
  for (const key of "jrrr") await other.keyboard.press(key);
  await expect
    .poll(() => app.stored("review"))
    .toEqual([REJECTED, REJECTED, REJECTED, PENDING, PENDING]);

  await page.getByRole("button", { name: "Accept 5 shown" }).click();
  await expect(page.getByRole("alert")).toContainText("left out 3 of 5 features");
  expect(await app.stored("review")).toEqual([REJECTED, REJECTED, REJECTED, ACCEPTED, ACCEPTED]);
  await expect(app.rows.first()).toContainText("Rejected");
  await expect(other.getByRole("listbox").getByRole("option").last()).toContainText("Accepted");

  await page.getByRole("button", { name: "Undo" }).click();
  await expect(other.getByRole("button", { name: "Accept 2 shown" })).toBeVisible();
});

for (const [fault, answer] of [
  ["fail", (route) => route.fulfill({ status: 503 })],
  ["hang", () => {}],
]) {
  test(`when saves ${fault}, a phone shows it, the card waits, and a reload loses nothing`, async ({
    app,
    mock,
    page,
  }) => {
    app.expectInConsole(/status of 503/);
    await page.setViewportSize({ width: 390, height: 780 });
    await app.openBoats(mock, 3);
    let isBroken = true;
    await page.route("**/features", (route) =>
      isBroken && route.request().method() === "PATCH" ? answer(route) : route.continue(),
    );
    await app.rows.first().click();
    await app.card.getByRole("button", { name: "Reject" }).click();
    const notice = page.getByRole("alert").filter({ hasText: "1 change not saved yet" });
    await expect(notice).toBeInViewport({ ratio: 1 });
    await expect(app.card.getByLabel("Name")).toHaveValue("Boat 1");
    await expect(app.card.getByRole("button", { name: "Accept" })).toBeDisabled();
    await app.expectAccessible();

    await page.reload();
    await expect(notice).toBeVisible();
    isBroken = false;
    await page.reload();
    await expect(app.rows.first()).toContainText("Rejected");
    await expect(notice).toBeHidden();
  });
}

test("words typed at the map or at a dialog are no shortcuts", async ({ app, mock, page }) => {
  await app.openBoats(mock, 2);
  await page.mouse.click(...(await middle(page)));
  await page.keyboard.type("a car on the left");
  await expect(page.getByLabel("What you mean")).toHaveValue("a car on the left");
  await app.press(["Enter", "Escape", "j"]);
  await expect(app.card).toBeVisible();

  await page.getByRole("button", { name: "Model settings" }).click();
  await page.getByRole("button", { name: "Test" }).click();
  await expect(page.getByRole("dialog").locator(".notice")).toBeVisible();
  await app.press(["r", "Escape"]);
  await expect(page.getByRole("dialog")).toBeHidden();

  await page.keyboard.type("only the larger ones");
  await expect(page.getByLabel("What to find")).toHaveValue("only the larger ones");
  expect(await app.stored("review")).toEqual([PENDING, PENDING]);
});

test("a list that was scrolled shows its rows after a filter and after a new search", async ({
  app,
  mock,
  page,
}) => {
  await app.openBoats(mock, 60);
  const scrollDown = async () => {
    await page.getByRole("listbox").evaluate((list) => list.scrollTo(0, list.scrollHeight));
    await expect(app.rows.last()).toContainText("Boat 60");
  };
  await scrollDown();
  await page.getByText("Sort and filter").click();
  await page.getByRole("combobox", { name: /^Review/ }).selectOption("Accepted");
  await expect(page.locator(".status")).toContainText("Filter: accepted");
  await page.getByRole("button", { name: "Clear the filter" }).click();
  await expect(app.rows.first()).toBeInViewport();
  await scrollDown();
  await app.search("ships");
  await expect(page.getByRole("heading", { name: "ships" })).toBeVisible();
  await expect(app.rows.first()).toBeInViewport();
});

test("a search that is kept on the map loses the finds that are rejected later", async ({
  app,
  mock,
  page,
}) => {
  await app.openBoats(mock, 1);
  await page.getByRole("button", { name: "History" }).click();
  await page.getByLabel("Keep on the map").check();
  await page.getByRole("button", { name: "Results" }).click();
  await app.press("j");
  await page.getByRole("button", { name: "Close this search" }).click();
  const [x, y] = await middle(page);
  const cursor = async () => {
    await page.mouse.move(x + Math.random(), y, { steps: 2 });
    return page.locator("canvas").evaluate((canvas) => canvas.style.cursor);
  };
  await expect.poll(cursor).toBe("pointer");
  const [{ id }] = await (await page.request.get(`${app.url}/api/searches`)).json();
  await page.request.patch(`${app.url}/api/searches/${id}/features/1-1-1`, {
    data: { review: REJECTED },
  });
  await expect.poll(cursor).toBe("");
});
