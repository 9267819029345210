// Adds two 4-bit numbers, and stops at 15.
module saturate (input [3:0] a, b, output [3:0] y);
  wire [4:0] total = a + b;
  assign y = total[4] ? 4'd15 : total[3:0];
endmodule
