// Reads {tool, options, files: [{path, text}]} on stdin and prints one result per file, null where the tool fails.
import { readFileSync } from "node:fs";

const tools = {
  async prettier({ path, text }, options) {
    const prettier = await import("prettier");
    return prettier.format(text, { filepath: path, embeddedLanguageFormatting: "off", ...options });
  },
  async mdx({ text }) {
    const { compile } = await import("@mdx-js/mdx");
    const names = ["remark-frontmatter", "remark-gfm", "remark-math"];
    const remarkPlugins = await Promise.all(names.map(async (name) => (await import(name)).default));
    return String(await compile(text, { remarkPlugins }));
  },
};

const { tool, options, files } = JSON.parse(readFileSync(0, "utf8"));
const results = [];
for (const file of files) results.push(await tools[tool](file, options).catch(() => null));
if (tool === undefined) results.push(...(await import("commonmark-spec")).tests.map((test) => test.markdown));
process.stdout.write(JSON.stringify(results));
