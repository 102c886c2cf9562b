// What tells the kinds of source apart, without loading the code that reads them.

export const KUSTOMIZATION_FILES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
export const CHART_FILE = "Chart.yaml";

/** Whether a file may hold a Flux or Argo CD object that leads to other files. It spares parsing most others. */
export function mayDeclare(text: string): boolean {
  return /\.fluxcd\.io\/v\d/.test(text) || (text.includes("argoproj.io/v") && text.includes("Application"));
}
