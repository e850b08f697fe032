import { expect } from "@playwright/test";

import { BLOCK, test } from "../support/fixtures.js";

test("a server with a token asks for it once", async ({ app, page }) => {
  await app.serve(["--token", "open sesame"]);
  await page.goto(app.url + BLOCK);
  for (const token of ["guess", "open sesame"]) {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
    if (token === "guess") await expect(page.getByRole("alert")).toBeVisible();
  }
  await app.ready();
  await page.reload();
  await app.ready();
  await app.search("pools");
  await expect(app.status).toHaveText("Complete");
});
