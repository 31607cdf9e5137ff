"""What the pages share: navigation, widgets, cached loaders and export buttons, and the server's process."""
