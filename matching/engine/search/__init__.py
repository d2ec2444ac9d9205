"""Which pairs of rows are worth scoring, and the links that the passing ones become."""
