// Runs in the sandbox: turns a figure into a picture, or shows it live.

addEventListener("message", async ({ source, data: { figure, width, height, live }, ports }) => {
  if (source !== parent) return;
  try {
    const plot = { data: figure.data, layout: { ...figure.layout, width, height } };
    if (live) {
      await Plotly.newPlot("plot", { ...plot, frames: figure.frames, config: { displaylogo: false } });
    }
    ports[0].postMessage({ picture: live || (await Plotly.toImage(plot, { format: "svg", width, height })) });
  } catch (error) {
    ports[0].postMessage({ failure: String(error) });
  }
});
