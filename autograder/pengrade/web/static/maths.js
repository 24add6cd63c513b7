// Typesets each <tex-math> with KaTeX, which is loaded when the first one appears.

const KATEX = new URL("vendor/katex/katex.min", import.meta.url).href;
// Jupyter's MathJax knows these, and KaTeX does not.
const MACROS = { "\\label": "\\@firstoftwo{}{#1}", "\\require": "\\@firstoftwo{}{#1}", "\\mbox": "\\text{#1}", "\\eqref": "(\\text{#1})", "\\ref": "\\text{#1}" };
// Each environment that KaTeX lacks, or allows in displayed maths alone, with one that it always takes.
const NEAREST = { align: "aligned", flalign: "aligned", split: "aligned", alignat: "alignedat", gather: "gathered", multline: "gathered", equation: "gathered", displaymath: "gathered", eqnarray: "darray" };
let loading;
// What \newcommand defined. It lasts for one piece of work, so it cannot alter the next student's.
const definitions = new WeakMap();

function load(tag, properties) {
  const element = document.head.appendChild(Object.assign(document.createElement(tag), properties));
  return new Promise((resolve, reject) => Object.assign(element, { onload: resolve, onerror: reject }));
}

function withNearestEnvironments(tex) {
  return tex.replace(/\\(begin|end)\{([a-z]+)\*?\}/g, (typed, end, name) =>
    Object.hasOwn(NEAREST, name) ? `\\${end}{${NEAREST[name]}}${end === "begin" && name === "eqnarray" ? "{rcl}" : ""}` : typed,
  );
}

function typeset(element, tex) {
  const work = element.closest("section, details, article, main") ?? element;
  if (!definitions.has(work)) definitions.set(work, { ...MACROS });
  const displayMode = element.hasAttribute("display");
  // Like MathJax, let a command be defined again.
  const source = tex.replace(/\\(?:re)?newcommand\s*\{?(\\[a-zA-Z]+)/g, "\\gdef$1{}$&").replaceAll("\\newcommand", "\\renewcommand");
  const options = { displayMode, macros: definitions.get(work), globalGroup: true, strict: false, maxSize: 20 };
  try {
    katex.render(source, element, options);
  } catch {
    katex.render(withNearestEnvironments(source), element, options);
  }
}

customElements.define("tex-math", class extends HTMLElement {
  async connectedCallback() {
    if ("tex" in this.dataset) return;
    const tex = (this.dataset.tex = this.textContent);
    loading ??= Promise.all([load("script", { src: `${KATEX}.js` }), load("link", { rel: "stylesheet", href: `${KATEX}.css` })]);
    try {
      await loading;
      typeset(this, tex);
    } catch (error) {
      Object.assign(this, { textContent: tex, className: "as-typed", title: error.message ?? "" });
    }
  }
});
