// Streamlit has Plotly draw each chart twice, and the first time hidden, before it knows the width. This draws that
// one empty.
if (!window.vlparsePlots) {
  window.vlparsePlots = true;

  function drawingOnce(plotly) {
    const react = plotly.react;
    plotly.react = async (plot, figure, ...rest) => {
      if (!figure?.layout || figure.layout.width !== undefined) return react(plot, figure, ...rest);
      const { data, layout, config } = figure;
      const empty = { width: 150, height: layout.height, xaxis: { visible: false }, yaxis: { visible: false } };
      await react(plot, { data: [], layout: empty, config });
      return Object.assign(plot, { data, layout }); // Streamlit reads its figure back from here.
    };
    return plotly;
  }

  let plotly = window.Plotly && drawingOnce(window.Plotly); // It is loaded with the first chart.
  Object.defineProperty(window, "Plotly", { get: () => plotly, set: (loaded) => (plotly = drawingOnce(loaded)) });
}
