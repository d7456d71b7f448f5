"""What the methods that match keypoints share: extraction, text removal and geometry."""
