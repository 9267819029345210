"""The resubstitution engine: kernels that re-express a neuron over other signals, and prove it."""
