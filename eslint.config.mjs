import js from "./.tools/javascript/node_modules/@eslint/js/src/index.js"

// The type checker finds undefined names, and knows which globals there are.
export default [js.configs.recommended, { rules: { "no-undef": "off", eqeqeq: "error" } }]
