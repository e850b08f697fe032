import { expect } from "@playwright/test";

import { middle, reply, test, thing } from "../support/fixtures.js";

test("a rough click and a few words pick a feature, offer a choice or offer a closer look", async ({
  app,
  mock,
  page,
}) => {
  const boat = (name, x, side) => ({
    ...thing(name),
    box: { x: x - side / 2, y: 0.5 - side / 2, width: side, height: side },
  });
  mock.handle = (_request, response) =>
    reply(response, [boat("Ferry", 0.472, 0.03), boat("Dinghy", 0.528, 0.018)]);
  await app.open(mock.asModel);
  await app.search("boats");
  await expect(app.status).toHaveText("Complete");
  const [card, pointer] = ["Selected feature", "Point something out"].map((name) =>
    page.getByRole("region", { name }),
  );
  const point = async (words) => {
    await pointer.getByLabel("What you mean").fill(words);
    await page.keyboard.press("Enter");
  };

  await page.mouse.click(...(await middle(page)));
  await point("this boat");
  await expect(pointer.getByRole("button", { name: /Ferry|Dinghy/ })).toHaveCount(2);
  const { y, height } = await pointer.boundingBox();
  expect(y + height).toBeLessThan((await middle(page))[1] - 20);
  await app.expectAccessible();
  await app.search("the large boat");
  await expect(card.getByLabel("Name")).toHaveValue("Ferry");
  expect(mock.requests).toHaveLength(1);

  await page.keyboard.press("Escape");
  await page.mouse.click(600, 620);
  await point("this buoy");
  await pointer.getByRole("button", { name: "Look closer here" }).click();
  await expect(page.getByRole("heading", { name: "buoys" })).toBeVisible();
});
