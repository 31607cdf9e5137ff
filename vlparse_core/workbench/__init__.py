"""What the app and the commands do with whole runs: study them, export them, and start the jobs that make them."""
