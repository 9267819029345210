"""What BLIF, bench and Verilog share: gates on named nets, in a hierarchy, lowered to a network."""
