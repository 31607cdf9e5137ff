"""Checks that need the photo: attachments, presence, contrasts, sides, instances and finding a caption's photo."""
