"""The models that the paper compares boxes with. Each embeds an entity as one point."""
