// Reads {tool, options, files: [{path, text}]} on stdin and prints one result per file, null where the tool fails.
import { readFileSync } from "node:fs";

// The page as a tree, without positions, comments of ours, or the line breaks between blocks.
function shown(key, value) {
  if (key === "position" || key === "data") return undefined;
  if (key !== "children") return value;
  const ours = (node) => node.type === "mdxFlowExpression" && /^\/\* specdojo:finding [^*]*\*\/$/.test(node.value);
  return value.filter((node) => !ours(node) && node.value !== "\n");
}

const tools = {
  async prettier({ path, text }, options) {
    const prettier = await import("prettier");
    return prettier.format(text, { filepath: path, embeddedLanguageFormatting: "off", ...options });
  },
  async mdx({ text }) {
    const { compile } = await import("@mdx-js/mdx");
    const names = ["remark-frontmatter", "remark-gfm", "remark-math"];
    const remarkPlugins = await Promise.all(names.map(async (name) => (await import(name)).default));
    let page;
    await compile(text, { remarkPlugins, rehypePlugins: [() => (tree) => void (page = JSON.stringify(tree, shown))] });
    return page;
  },
};

const { tool, options, files } = JSON.parse(readFileSync(0, "utf8"));
const results = [];
for (const file of files) results.push(await tools[tool](file, options).catch(() => null));
if (tool === undefined) results.push(...(await import("commonmark-spec")).tests.map((test) => test.markdown));
process.stdout.write(JSON.stringify(results));
