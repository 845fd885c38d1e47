"""What the user types: reworded lines, and a simulated user with a goal."""
