import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((it) => join(folder, it)))
  .find(existsSync);

export default defineConfig({
  testDir: "specs",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    actionTimeout: 20_000,
    locale: "en-US",
    viewport: { width: 1360, height: 860 },
    launchOptions: { executablePath, args: ["--disable-gpu", "--disable-quic"] },
  },
});
