"""The built-in Jinja pages, with their CSS and JavaScript."""
