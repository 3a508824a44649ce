"""Neural networks. The estimators import PyTorch only when they come to use it."""
