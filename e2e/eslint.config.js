import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["e2e/test-results/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { languageOptions: { globals: globals.browser } },
  {
    files: ["e2e/**"],
    languageOptions: { globals: globals.node },
    // Playwright reads a fixture's needs from its first parameter, so one with none has `{}`.
    rules: { "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }] },
  },
];
