import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "crates/editor/bundle/"] },
  js.configs.recommended,
  { files: ["resources/web/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/browser/**", "benches/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
