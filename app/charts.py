"""Plotly figures of the core's tables."""

import pandas as pd
import plotly.graph_objects as go

# Neither is a node type's colour.
_SERIES = (("dda", "Directed (DDA)", "#6B4C9A"), ("uda", "Undirected (UDA)", "#B9A6D6"))
_WHISKERS = "#8A8A8A"  # Shows on both bars, in light and in dark.


def arc_length_chart(table: pd.DataFrame) -> go.Figure:
    """Bars with their intervals, and each one's figure above its whisker."""
    lengths = [f"{length}<br>n = {arcs:,}" for length, arcs in table.arcs.items()]
    figure = go.Figure()
    for column, name, colour in _SERIES:
        recall = table[column].to_numpy()
        intervals = [given or (own, own) for own, given in zip(recall, table[f"{column}_interval"], strict=True)]
        low, high = zip(*intervals, strict=True)
        figure.add_bar(
            x=lengths,
            y=recall,
            name=name,
            offsetgroup=column,
            marker_color=colour,
            error_y={"array": high - recall, "arrayminus": recall - low, "color": _WHISKERS, "thickness": 1.5},
            hovertemplate=f"{name}: %{{y:.1f}}%<extra></extra>",
            legendgroup=column,
        )
        figure.add_scatter(
            x=lengths,
            y=high,
            offsetgroup=column,
            mode="text",
            text=[f"{percent:.0f}" for percent in recall],
            textposition="top center",
            hoverinfo="skip",
            legendgroup=column,
            showlegend=False,
        )
    return figure.update_layout(
        xaxis={"title": "Length of the gold arc, in words", "type": "category"},
        yaxis={"title": "Gold arcs recovered (%)", "range": [0, 110]},
        legend={"orientation": "h", "y": 1.12},
        scattermode="group",
        margin={"t": 30, "b": 0},
        height=340,
    )
