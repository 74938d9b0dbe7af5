const js = require("@eslint/js");
const globals = require("globals");

// The tests run in Node, and pass some of their functions to the page.
module.exports = [
  js.configs.recommended,
  { files: ["site/*.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["tests/*.js", "*.js"],
    languageOptions: { sourceType: "commonjs", globals: { ...globals.node, ...globals.browser } },
  },
];
