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
  const legend = page.getByRole("list", { name: "Legend" });
  const timed = async (name, act) => {
    const started = performance.now();
    await act();
    console.log(`${name}: ${((performance.now() - started) / 1000).toFixed(1)} s`);
  };
  await timed("streamed", async () => {
    await app.search("boats");
    await expect(app.status).toHaveText("Complete", { timeout: 200_000 });
  });
  await timed("reopened", async () => {
    await page.reload();
    await expect(legend).toHaveText(/^(199|200)\d\d boats/);
  });
  await page.waitForTimeout(10_000);
  await page.screenshot({ path: test.info().outputPath("page.png") });
  console.log(
    `step: ${await timeKeys(page, "j")} ms, accept and step: ${await timeKeys(page, "a")} ms`,
  );
  await timed("accepted all", async () => {
    await page.getByRole("button", { name: /^Accept \d+ shown/ }).click();
    await expect(page.getByRole("button", { name: "Accept 0 shown" })).toBeVisible();
  });
});
