// ESLint's recommended rules, for the script of the report's page.
const eslint = require("@eslint/js");
const globals = require("globals");

module.exports = [
    eslint.configs.recommended,
    {
        languageOptions: { sourceType: "script", globals: { ...globals.browser, Chart: "readonly" } },
        rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" },
    },
];
