"""The REST API. Each endpoint reads its input, calls the function that the pages call, and reports."""
