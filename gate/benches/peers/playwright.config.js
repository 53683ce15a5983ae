/** Playwright Test on the system's browser, with a worker for each core. The benchmark sets the variables. */

import { join } from "node:path";

const { BENCH_BROWSER, BENCH_URL, BENCH_DIR } = process.env;

export default {
  testMatch: "pages.spec.js",
  fullyParallel: true,
  workers: "100%",
  reporter: "dot",
  outputDir: join(BENCH_DIR, "results"),
  snapshotPathTemplate: join(BENCH_DIR, "snapshots/{arg}{ext}"),
  use: {
    baseURL: BENCH_URL,
    viewport: { width: 1280, height: 720 },
    launchOptions: {
      executablePath: BENCH_BROWSER,
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
      ],
    },
  },
};
