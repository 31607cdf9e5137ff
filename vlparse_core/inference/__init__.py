"""From a photo and a caption to a joint parse."""
