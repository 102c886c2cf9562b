/** The bundler copies the file and gives its path from the importing chunk. */
declare module "*.wasm" {
  const path: string;
  export default path;
}
