"""Stage 5: the objects that users get back."""
