// What a source may ask for instead of running helm or kustomize itself. Each renderer is loaded on first use.
import type { Field } from "../kube/resource.ts";
import type { ChartInstall } from "../model/root.ts";
import type { LoadContext } from "./context.ts";
import type { ValuesInput } from "./helm/install.ts";
import type { BuildOptions } from "./kustomize/build.ts";
import type { Rendered } from "./rendering/rendered.ts";

export interface ChartOrder extends Omit<ChartInstall, "crds"> {
  /** They are laid over the chart's own values, and a later one wins. */
  readonly values: readonly ValuesInput[];
  /** Expressions as `--set` takes them. */
  readonly set?: readonly string[];
  /** Where a failure is reported if helm names no template. */
  readonly at: Field;
}

export interface SourceServices {
  /** The settings, the workspace, and the record of what was examined and skipped. */
  readonly context: LoadContext;
  readonly charts: {
    /** Renders the chart in a directory with these values. */
    render(directory: string, order: ChartOrder): Promise<Rendered>;
  };
  readonly kustomizations: {
    /** Builds a directory. The result is undefined if it has no kustomization. */
    build(directory: string, options: BuildOptions): Promise<Rendered | undefined>;
  };
}

export function servicesFor(context: LoadContext): SourceServices {
  return {
    context,
    charts: {
      render: async (directory, order) => (await import("./helm/install.ts")).installChart(directory, order, context),
    },
    kustomizations: {
      build: async (directory, options) =>
        (await import("./kustomize/build.ts")).renderDirectory(directory, options, context),
    },
  };
}
