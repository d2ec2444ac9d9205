"""Forms turn what was typed into plain data for a document, which is what checks it."""
