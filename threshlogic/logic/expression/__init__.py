"""Boolean expressions as people and tools write them.

Text becomes `tokens`, these become `statements`, `adjacency` finds the ANDs that nobody wrote, the
`grammar` finds brackets and calls, and `precedence` groups each chain of operators into a `tree`.
No step recurses over the input, and each takes linear time.
"""
