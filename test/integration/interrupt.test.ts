import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:net";
import { expect, it, onTestFinished } from "vitest";
import { CLI } from "../support/bundle.ts";
import { project } from "../support/project.ts";
import { fakeProgram } from "../support/rendering.ts";

it("leaves no renderer and no temporary file behind on Ctrl-C", async () => {
  const [cwd, temporary] = [project({ "kustomization.yaml": { resources: [] } }), project({})];
  // The renderer's end of this socket closes when it dies, whether or not anything reaps it.
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const PATH = fakeProgram(
    "kustomize",
    `if (process.argv.includes("build")) require("node:net").connect(${server.address().port}, "127.0.0.1")`,
  );
  const cli = spawn(process.execPath, [CLI], {
    cwd,
    env: { PATH, TMPDIR: temporary, K8S_PLACEMENT_LINT_CACHE: project({}) },
  });
  const [socket] = await once(server, "connection");
  expect(readdirSync(temporary)).toHaveLength(1);

  cli.kill("SIGINT");
  const [[, signal]] = await Promise.all([once(cli, "exit"), once(socket.resume(), "close")]);
  expect([signal, readdirSync(temporary)]).toEqual(["SIGINT", []]);
});
