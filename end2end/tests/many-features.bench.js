// The page with 20,000 features. Run with `npm --prefix end2end run bench`.

import { expect } from "@playwright/test";

import { reply, test } from "../support/fixtures.js";

const grid = (side, make) =>
  Array.from({ length: side * side }, (_, index) =>
    make((index % side) / side, Math.floor(index / side) / side),
  );

/** The page's main-thread time for each key. Frames drawn in software would swamp the wall clock. */
async function timeKeys(page, key) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const spent = async () =>
    (await session.send("Performance.getMetrics")).metrics.find(
      ({ name }) => name === "TaskDuration",
    ).value;
  const before = await spent();
  for (let count = 0; count < 10; count++) {
    await page.keyboard.press(key);
    await page.waitForTimeout(1000);
  }
  return Math.round(((await spent()) - before) * 100);
}

/** It looks more often than `expect`, whose pauses of up to a second would count. */
const shows = (page, pattern) =>
  page.waitForFunction(
    (source) => new RegExp(source).test(document.querySelector(".filters")?.textContent ?? ""),
    pattern.source,
    { polling: 20 },
  );

test("20,000 features", async ({ app, mock, page }) => {
  const zooms = grid(10, (x, y) => ({ region: { x, y, width: 0.09, height: 0.09 } }));
  const boats = grid(15, (x, y) => ({
    category: "boat",
    confidence: Math.random(),
    box: { x: x + 0.02, y: y + 0.02, width: 0.02, height: 0.02 },
  })).slice(0, 200);
  mock.handle = (_request, response) =>
    mock.requests.length === 1 ? reply(response, [], zooms) : reply(response, boats);
  await app.open([...mock.asModel, "--max-calls", "101"], "");
  const timed = async (name, act) => {
    const started = performance.now();
    await act();
    console.log(`${name}: ${((performance.now() - started) / 1000).toFixed(1)} s`);
  };
  await timed("streamed", async () => {
    await app.search("boats");
    await expect(app.status).toHaveText("Complete", { timeout: 200_000 });
  });
  await timed("reopened by a reload", async () => {
    await page.reload();
    await shows(page, /(199|200)\d\d boats/);
  });
  await page.waitForTimeout(10_000);
  await page.getByRole("button", { name: "Close this search" }).click();
  await page.getByRole("button", { name: "History" }).click();
  await page.waitForTimeout(5000);
  await timed("reopened from the history", async () => {
    await page.locator(".history .link").first().dispatchEvent("click");
    await shows(page, /(199|200)\d\d boats/);
  });
  await page.waitForTimeout(10_000);
  await page.screenshot({ path: test.info().outputPath("page.png") });
  console.log(
    `step: ${await timeKeys(page, "j")} ms, accept and step: ${await timeKeys(page, "a")} ms`,
  );
  await timed("accepted all", async () => {
    // A real click would first wait for two frames, which take long in software.
    await page.getByRole("button", { name: /^Accept \d+ shown/ }).dispatchEvent("click");
    await shows(page, /Accept 0 shown/);
  });
});

test("200 finds are checked in the grid", async ({ app, page }) => {
  await app.open([], "#map=17/35/-30");
  await app.search("buildings, trees and cars");
  await expect(app.status).toHaveText("Complete", { timeout: 200_000 });
  const started = performance.now();
  await page.getByRole("button", { name: "Review many at once" }).click();
  for (let first = 1; first < 200; first += 50) {
    await expect(page.getByText(`${first} to ${first + 49} of`)).toBeVisible();
    await page.waitForFunction(() =>
      [...document.querySelectorAll(".tile img")].every((image) => image.naturalWidth > 0),
    );
    for (let wrong = 0; wrong < 5; wrong++)
      await page
        .locator(".tile")
        .nth(wrong * 9)
        .click();
    await page.getByRole("button", { name: "Reject the picked, accept the rest" }).click();
  }
  const decided = async () => (await app.stored("review")).filter((one) => one !== "pending");
  await expect.poll(decided).toHaveLength(200);
  console.log(`checked 200: ${((performance.now() - started) / 1000).toFixed(1)} s`);
});
