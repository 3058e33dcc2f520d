"""Pictures to tensors and output maps to boxes, around any callable network."""
