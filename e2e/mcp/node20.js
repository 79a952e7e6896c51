// A module hook that lets the conformance suite load on Node 20, which has no `fs.globSync`. The
// suite imports that, but does not use it on a server.

const FS = 'export * from "node:fs"; export { default } from "node:fs"; export let globSync;';

/** @type {import("node:module").ResolveHook} */
export function resolve(specifier, context, next) {
  const isSuite = context.parentURL?.endsWith("/conformance/dist/index.js");
  return next(isSuite && specifier === "fs" ? `data:text/javascript,${FS}` : specifier, context);
}
