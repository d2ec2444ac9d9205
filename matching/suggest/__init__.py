"""The pages that suggest, improve and measure rules."""
