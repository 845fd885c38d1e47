"""Plans trials, holds their conversations and grades them."""
