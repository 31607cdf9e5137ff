"""Outside models: any class with a method `parse(tokens, photo)`, in the place of a checkpoint."""
