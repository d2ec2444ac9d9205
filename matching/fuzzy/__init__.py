"""What the pages of lookup and grouping share."""
