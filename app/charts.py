"""Plotly figures of the core's tables."""

import pandas as pd
import plotly.graph_objects as go

# Neither is a node type's colour.
_SERIES = (("dda", "Directed (DDA)", "#6B4C9A"), ("uda", "Undirected (UDA)", "#B9A6D6"))


def arc_length_chart(table: pd.DataFrame) -> go.Figure:
    lengths = [f"{length}<br>n = {arcs:,}" for length, arcs in table.arcs.items()]
    figure = go.Figure(
        [
            go.Bar(
                x=lengths,
                y=table[column],
                name=name,
                marker_color=colour,
                texttemplate="%{y:.0f}",
                textposition="outside",
                hovertemplate=f"{name}: %{{y:.1f}}%<extra></extra>",
            )
            for column, name, colour in _SERIES
        ]
    )
    return figure.update_layout(
        xaxis={"title": "Length of the gold arc, in words", "type": "category"},
        yaxis={"title": "Gold arcs recovered (%)", "range": [0, 108]},
        legend={"orientation": "h", "y": 1.1},
        margin={"t": 30, "b": 0},
        height=420,
    )
