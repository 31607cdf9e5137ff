"""The Streamlit app: its entry, shared widgets and cached loaders."""
