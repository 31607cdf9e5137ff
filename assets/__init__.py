"""The linked view's CSS and JavaScript, the sample captions and the built-in run."""
