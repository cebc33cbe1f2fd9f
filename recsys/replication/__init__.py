"""What the two sources published, and the steps peculiar to them."""
