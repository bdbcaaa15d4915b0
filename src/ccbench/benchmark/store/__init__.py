"""Where results live, their formats, and the keys that name them."""
