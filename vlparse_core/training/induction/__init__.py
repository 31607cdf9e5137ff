"""What the `induced` model learns before its matcher: word classes, their roles, and a grammar over them."""
