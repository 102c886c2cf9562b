import { expect, test } from "vitest";
import { machineNamed } from "../../src/pools/machines/index.ts";
import { sizeOf } from "../../src/pools/machines/machine.ts";

test.each([
  ["m5.large", "amd64", 2, 8, undefined],
  ["c7gn.medium", "arm64", 1, 2, undefined],
  ["t4g.medium", "arm64", 2, 4, undefined],
  ["t2.micro", "amd64", 1, 1, undefined],
  ["m7i-flex.2xlarge", "amd64", 8, 32, undefined],
  ["r7i.metal-24xl", "amd64", 96, 768, undefined],
  ["m5.metal", "amd64", undefined, undefined, undefined],
  ["g4dn.12xlarge", "amd64", 48, 192, 4],
  ["g5.16xlarge", "amd64", 64, 256, 1],
  ["g5g.xlarge", "arm64", 4, 8, 1],
  ["e2-medium", "amd64", 2, 4, undefined],
  ["n1-standard-4", "amd64", 4, 15, undefined],
  ["t2a-standard-8", "arm64", 8, 32, undefined],
  ["n2-custom-6-20480", "amd64", 6, 20, undefined],
  ["c3-highcpu-192-metal", "amd64", 192, undefined, undefined],
  ["g2-standard-24", "amd64", 24, 96, 2],
  ["a2-highgpu-4g", "amd64", undefined, undefined, 4],
  ["Standard_D4s_v5", "amd64", 4, 16, undefined],
  ["Standard_D4pds_v5", "arm64", 4, 16, undefined],
  ["Standard_DS3_v2", "amd64", 4, 14, undefined],
  ["standard_e8-4ds_v4", "amd64", 4, 64, undefined],
  ["Standard_NC64as_T4_v3", "amd64", 64, undefined, 4],
])("%s", (name, ...expected) => {
  const { arch, cpus, memoryGiB, accelerators } = machineNamed(name);
  expect([arch, cpus, memoryGiB, accelerators[0]?.count]).toEqual(expected);
});

test.each(["q7.large", "g9.xlarge", "c4.8xlarge", "x9-standard-4", "Standard_M128s", "${var.type}", "constructor", ""])(
  "nothing is known of %j",
  (name) => expect(machineNamed(name)).toEqual({}),
);

test("a node offers less than its machine is sold with", () => {
  const { amounts } = sizeOf(machineNamed("m5.large"), true);
  expect(amounts.get("cpu")).toBe(1930);
  expect(amounts.get("memory")).toBeLessThan(8 * 2 ** 30);
  expect(sizeOf(machineNamed("c5.4xlarge"), true).amounts.get("cpu")).toBe(15890);
});
