// 512 entries in a block RAM. `out` and `count` follow a push or a pop by two cycles.
//
// While `on` is low it is empty, and writes `in` once over every entry, so that no secret stays.
`timescale 1 ns / 1 ps
module montsweep_fifo #(
    parameter WIDTH = 32
) (
    input  wire             clk,
    input  wire             on,
    input  wire             push,
    input  wire [WIDTH-1:0] in,
    input  wire             pop,
    output reg  [WIDTH-1:0] out,
    output reg  [      9:0] count = 0
);
  reg [WIDTH-1:0] memory[0:511];
  reg [9:0] head = 0, tail = 0, erased = 512;

  wire [8:0] at = on ? tail[8:0] : erased[8:0];

  always @(posedge clk) begin
    if (on ? push : !erased[9]) memory[at] <= in;
    if (on) out <= memory[head[8:0]];
    head   <= on ? head + {9'd0, pop} : 10'd0;
    tail   <= on ? tail + {9'd0, push} : 10'd0;
    erased <= on ? 10'd0 : erased + {9'd0, !erased[9]};
    count  <= tail - head;
  end
endmodule
