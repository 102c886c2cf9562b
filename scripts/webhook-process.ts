// The built webhook as a process of its own on loopback, and a client for it.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, request } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { waitFor } from "./control-plane.ts";
import type { Certificate } from "./self-signed.ts";

export interface Answer {
  readonly status: number;
  readonly body: string;
}

export class WebhookClient {
  private readonly agent: Agent;

  constructor(
    readonly url: string,
    trusted: string,
  ) {
    this.agent = new Agent({ keepAlive: true, maxSockets: 32, ca: trusted });
  }

  /** A POST if there is a body. */
  call(path: string, body?: string): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const options = { agent: this.agent, method: body === undefined ? "GET" : "POST" };
      request(this.url + path, options, (response) => {
        text(response).then((content) => resolve({ status: response.statusCode ?? 0, body: content }), reject);
      })
        .on("error", reject)
        .end(body);
    });
  }

  async until(state: "synced" | "unsynced"): Promise<void> {
    const wanted = state === "synced" ? 200 : 503;
    await waitFor(`the webhook to be ${state}`, async () => (await this.call("/readyz")).status === wanted);
  }

  /** The sample whose name and labels are `series`. */
  async metric(series: string): Promise<number | undefined> {
    const line = (await this.call("/metrics")).body.split("\n").find((entry) => entry.startsWith(`${series} `));
    return line === undefined ? undefined : Number(line.slice(series.length));
  }
}

export function reviewOf(object: object | null, fields: object = {}): string {
  const request = { uid: "4f1c", operation: "CREATE", namespace: "default", object, ...fields };
  return JSON.stringify({ apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", request });
}

export interface LaunchOptions {
  readonly cwd: string;
  readonly kubeconfig: string;
  readonly certificate: Certificate;
  readonly flags?: readonly string[];
  readonly nodeFlags?: readonly string[];
}

export class WebhookProcess extends WebhookClient {
  private constructor(
    url: string,
    trusted: string,
    private readonly child: ChildProcess,
    /** What it has written to standard error. */
    readonly log: () => string,
  ) {
    super(url, trusted);
  }

  static async start({
    cwd,
    kubeconfig,
    certificate,
    flags = [],
    nodeFlags = [],
  }: LaunchOptions): Promise<WebhookProcess> {
    const serve = [join(import.meta.dirname, "../dist/cli.js"), "serve", "--host=127.0.0.1", "--port=0"];
    const tls = [`--tls-cert=${certificate.certFile}`, `--tls-key=${certificate.keyFile}`];
    const child = spawn(process.execPath, [...nodeFlags, ...serve, ...tls, ...flags], {
      cwd,
      env: { KUBECONFIG: kubeconfig },
      stdio: ["ignore", "ignore", "pipe"],
    });
    const kill = (): void => void child.kill("SIGKILL");
    process.once("exit", kill);
    child.once("exit", () => process.off("exit", kill));
    let log = "";
    child.stderr.on("data", (chunk: Buffer) => (log += chunk.toString()));
    const url = await waitFor("the webhook to listen", () => {
      if (child.exitCode !== null) throw new Error(log);
      return /listening on (\S+)/.exec(log)?.[1];
    });
    return new WebhookProcess(url, certificate.pem, child, () => log);
  }

  signal(name: NodeJS.Signals): void {
    this.child.kill(name);
  }

  /** Sends SIGTERM, and gives the exit status. */
  async stop(): Promise<number | null> {
    if (this.child.exitCode === null && this.child.kill("SIGTERM")) await once(this.child, "close");
    return this.child.exitCode;
  }
}
