// Each test gets its own server, data folder and mock services, and must leave the console clean.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";

import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";

const TARGET = process.env.CARGO_TARGET_DIR ?? resolve(import.meta.dirname, "../../target");
const BINARY = process.env.GEOLOUPE_BINARY ?? join(TARGET, "debug/geoloupe");
/** About 130 m of the sample town. */
export const BLOCK = "#map=18.6/35/-30";

const NETS = process.env.GEOLOUPE_TEST_MODELS ?? "";
export const MODELS = ["--models-dir", NETS];
/** Only the net for examples, so that an unknown thing is still refused. */
export const EXAMPLE_MODEL = ["--example-model", join(NETS, "dinov2")];

export const test = base.extend({
  /** Answers any path with `mock.handle`, and keeps the requests. */
  // eslint-disable-next-line no-empty-pattern
  mock: async ({}, use) => {
    const mock = { requests: [], handle: (_request, response) => response.writeHead(404).end() };
    const server = createServer(async (incoming, response) => {
      const request = { url: incoming.url, headers: incoming.headers, body: await text(incoming) };
      mock.requests.push(request);
      await mock.handle(request, response);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    mock.url = `http://127.0.0.1:${server.address().port}`;
    mock.asModel = ["--model", "mock", "--base-url", `${mock.url}/v1`];
    await use(mock);
    server.closeAllConnections();
    server.close();
  },

  app: async ({ page }, use, testInfo) => {
    const [data, errors] = [testInfo.outputPath("data"), []];
    // A refused request is logged by the browser itself, and shown on the page.
    const expected = [/status of (401|422)|ERR_CONNECTION|ERR_INCOMPLETE/];
    const isExpected = (message) => expected.some((pattern) => pattern.test(message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(String(error)));
    let server;
    const app = {
      async serve(flags = [], port = "0") {
        const all = ["serve", "--offline", "--port", port, "--data-dir", data, ...flags];
        server = spawn(BINARY, all, {
          env: { HF_HOME: testInfo.outputPath("hf"), ...app.env },
          stdio: ["ignore", "pipe", "ignore"],
        });
        app.url = String(await once(server.stdout, "data"))
          .trim()
          .split(" ")
          .pop();
      },
      async open(flags = [], hash = BLOCK) {
        await app.serve(flags);
        await page.goto(app.url + hash);
        await app.ready();
      },
      expectInConsole: (pattern) => expected.push(pattern),
      ready: () => expect(page.locator("body[data-ready]")).toBeAttached(),
      kill: () => Promise.all([once(server, "exit"), server.kill("SIGKILL")]),
      write(name, content) {
        mkdirSync(data, { recursive: true });
        writeFileSync(join(data, name), content);
      },
      async search(words) {
        // The button is disabled until the search before has started.
        await expect(page.locator(".search .primary")).toBeEnabled();
        await page.getByLabel("What to find").fill(words);
        await page.keyboard.press("Enter");
      },
      status: page.locator(".status .badge"),
      rows: page.getByRole("listbox").getByRole("option"),
      card: page.getByRole("region", { name: "Selected feature" }),
      /** One property of each feature of the latest search, as the server has it. */
      async stored(property) {
        const get = async (path) => (await page.request.get(`${app.url}/api${path}`)).json();
        const [{ id }] = await get("/searches");
        return (await get(`/searches/${id}/features`)).map(
          ({ properties }) => properties[property],
        );
      },
      /** Opens the page on a search that has found "Boat 1" and so on, listed in that order. */
      async openBoats(mock, count = 5) {
        const boats = Array.from({ length: count }, (_, index) => ({
          ...thing(`Boat ${index + 1}`),
          box: {
            x: 0.05 + (index % 10) * 0.09,
            y: 0.1 + Math.floor(index / 10) * 0.1,
            width: 0.03,
            height: 0.03,
          },
        }));
        mock.handle = (_request, response) => reply(response, boats);
        await app.open(mock.asModel);
        await app.search("boats");
        await expect(app.status).toHaveText("Complete");
      },
      async press(keys) {
        for (const key of keys) await page.keyboard.press(key);
      },
      /** From the export dialog, which it opens if need be. */
      async download(format) {
        if (!(await page.getByRole("dialog").isVisible()))
          await page.getByRole("button", { name: "Export…" }).click();
        const [file] = await Promise.all([
          page.waitForEvent("download"),
          page.getByRole("link", { name: format }).click(),
        ]);
        await page.keyboard.press("Escape");
        return readFileSync(await file.path(), "utf8");
      },
      async expectAccessible() {
        const { violations } = await new AxeBuilder({ page }).analyze();
        const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
        expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
      },
    };
    await use(app);
    await page.close();
    server?.kill("SIGKILL");
    expect(errors.filter((message) => !isExpected(message))).toEqual([]);
  },
});

export const thing = (name, x, y) => ({
  name,
  category: "boat",
  confidence: 0.8,
  box: { x, y, width: 0.1, height: 0.1 },
});

/** Streams a piece of a model's reply. */
export function say(response, content) {
  if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(`data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`);
  return response;
}

export const reply = (response, features, zoomRequests = []) =>
  say(
    response,
    JSON.stringify({
      summary: "A harbour.",
      features,
      zoomRequests,
      isComplete: zoomRequests.length === 0,
    }),
  ).end();

/** The middle of the map, which the panel leaves clear. */
export async function middle(page) {
  const [{ width, height }, panel] = [
    page.viewportSize(),
    await page.locator("#panel").boundingBox(),
  ];
  return [(panel.x + panel.width + width) / 2, height / 2];
}
