"""Cover a network with cuts that one neuron, or two levels of neurons, can compute."""
