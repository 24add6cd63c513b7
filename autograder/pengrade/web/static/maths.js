// Typesets each <tex-math> with KaTeX, which is loaded when the first one appears.

const KATEX = new URL("vendor/katex/katex.min", import.meta.url).href;
// Jupyter's MathJax knows these, and KaTeX does not.
const MACROS = {
  "\\label": "\\@firstoftwo{}{#1}",
  "\\require": "\\@firstoftwo{}{#1}",
  "\\mbox": "\\text{#1}",
  "\\ref": "\\text{#1}",
  "\\eqref": "(\\text{#1})",
  "\\DeclareMathOperator": "\\@ifstar\\@declareOperator\\@declareOperator",
  "\\@declareOperator": "\\gdef#1{\\operatorname{#2}}",
};
const MOST_UNKNOWN_COMMANDS = 5;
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
  const work = element.closest("section, article, main") ?? element;
  if (!definitions.has(work)) definitions.set(work, { ...MACROS });
  const macros = definitions.get(work);
  const options = { displayMode: element.hasAttribute("display"), macros, globalGroup: true, strict: false, maxSize: 20 };
  // MathJax lets a command be defined again.
  let source = tex.replace(/\\(?:re)?newcommand(\s*\{?(\\[a-zA-Z]+))/g, "\\gdef$2{}\\renewcommand$1");
  for (let unknown = 0; ; ) {
    try {
      return katex.render(source, element, options);
    } catch (error) {
      // As in Jupyter, an unknown command is red and the rest is typeset.
      const name = /Undefined control sequence: \\([a-zA-Z]+)/.exec(error.message)?.[1];
      if (name && unknown++ < MOST_UNKNOWN_COMMANDS) macros[`\\${name}`] = `\\textcolor{red}{\\text{\\textbackslash ${name}}}`;
      else if (source === (source = withNearestEnvironments(source))) throw error;
    }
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
