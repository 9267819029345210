"""One sigma-pi neuron for an output: a threshold neuron whose fan-ins are products of inputs."""
