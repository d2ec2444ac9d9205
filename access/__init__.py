"""Who may see and change what. Every other app's models are built on these, so that no page can forget to ask."""
