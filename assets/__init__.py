"""CSS, JavaScript and all built-in data. It installs as `vlparse_core.assets`."""
