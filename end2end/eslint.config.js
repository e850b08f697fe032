import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["public/vendor", "end2end/test-results"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["end2end/**"], languageOptions: { globals: globals.node } },
];
