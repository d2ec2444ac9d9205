"""Tables in and out: uploads, files and databases."""
