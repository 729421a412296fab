import { readFileSync, readdirSync } from "node:fs";
import js from "@eslint/js";
import globals from "globals";

// A page's scripts are joined into one, so each sees what the others declare at their top level.
const folder = new URL("../../src/observe/web/", import.meta.url);
const scripts = readdirSync(folder).filter((name) => name.endsWith(".js"));
const declared = scripts.flatMap((name) => {
  const lines = readFileSync(new URL(name, folder), "utf8")
    .matchAll(/^(?:const|class|(?:async )?function) (\w+|\[.*?\])/gm);
  return [...lines].flatMap(([, names]) => names.match(/\w+/g));
});
const shared = Object.fromEntries(declared.map((name) => [name, "readonly"]));

export default [
  js.configs.recommended,
  { files: ["**/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "script", globals: { ...globals.browser, ...shared } },
    rules: {
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-unused-vars": ["error", { vars: "local" }],
    },
  },
];
