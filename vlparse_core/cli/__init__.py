"""The `vlparse` command. Each command imports what it needs when it runs, so that help and browsing start fast."""
