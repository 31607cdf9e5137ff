"""Plots as data. The app draws them with Plotly, and `render` as PDF."""
