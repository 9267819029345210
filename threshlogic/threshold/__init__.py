"""What one neuron can do: separability, minimum weights and the census."""
