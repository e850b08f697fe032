import { expect } from "@playwright/test";

import { reply, say, test, thing } from "../support/fixtures.js";

test("a large search tells its cost, outlasts a killed server, and retries its failed cells", async ({
  app,
  mock,
  page,
}) => {
  let mode = "hang";
  mock.handle = (_request, response) => {
    if (mock.requests.length <= 4 || mode === "work") reply(response, [thing("Boat", 0.4, 0.4)]);
    else if (mode === "hang") say(response, "");
    else response.writeHead(400).end();
  };
  const flags = [...mock.asModel, "--cell-size", "50", "--max-calls", "60"];
  await app.open(flags);
  await page.getByText("Words and images go to").click();
  await page.getByLabel("Thorough").check();
  await app.search("boats");
  await expect(page.getByRole("alert")).toContainText(
    /in \d+ cells: .* to download, at least \d+ model calls/,
  );
  await page.getByRole("button", { name: "Start" }).click();
  await expect(page.locator(".looking")).toContainText(/[12] of \d+ cells · .* a minute · about/);

  await app.kill();
  mode = "fail";
  await app.serve(flags, new URL(app.url).port);
  await expect(app.status).toHaveText("Partial");
  await page.getByRole("button", { name: "Passes" }).click();
  await expect(page.locator(".crop.failed").first()).toContainText(/Cell.*HTTP 400\. Check/);
  await app.expectAccessible();

  mode = "work";
  await page.getByRole("button", { name: "Retry the failed cells" }).click();
  await expect(app.status).toHaveText("Complete");
  await expect(page.locator(".status")).toContainText("100% of the area seen");
  await expect(page.locator(".status .notice")).toHaveCount(0);
});
