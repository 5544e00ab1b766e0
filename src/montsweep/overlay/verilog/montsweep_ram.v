// An argument's RAM, with the kernel's two ap_memory ports. While the kernel is idle the bus borrows port a, and
// moves one 32-bit part of an element at a time. So a RAM that the kernel sees as single-ported stays single-ported.
`timescale 1 ns / 1 ps
module montsweep_ram #(
    parameter WIDTH = 32,
    parameter ADDRESS_BITS = 1,
    parameter B_WRITES = 0  // An idle write port would still cost the simulated board time.
) (
    input wire clk,
    input wire busy,

    input  wire                    fetch,
    input  wire                    store,
    input  wire [ADDRESS_BITS-1:0] address,
    input  wire [            31:0] part,
    input  wire [            31:0] data,
    output wire [            31:0] fetched,  // zero but in the cycle after `fetch`

    input  wire [ADDRESS_BITS-1:0] a_address,
    input  wire                    a_ce,
    input  wire                    a_we,
    input  wire [       WIDTH-1:0] a_d,
    output wire [       WIDTH-1:0] a_q,

    input  wire [ADDRESS_BITS-1:0] b_address,
    input  wire                    b_ce,
    input  wire                    b_we,
    input  wire [       WIDTH-1:0] b_d,
    output wire [       WIDTH-1:0] b_q
);
  localparam PARTS = (WIDTH + 31) / 32;

  wire [ADDRESS_BITS-1:0] at = busy ? a_address : address;
  wire enable = busy ? a_ce : fetch || store;

  reg was_fetched = 0;
  reg [31:0] fetched_part = 0;
  always @(posedge clk) {was_fetched, fetched_part} <= {fetch && part < PARTS, part};
  wire [32*PARTS+31:0] padded = {{(32 * PARTS + 32 - WIDTH) {1'b0}}, a_q};
  assign fetched = was_fetched ? padded[32*fetched_part+:32] : 32'd0;

  genvar p;
  generate
    for (p = 0; p < PARTS; p = p + 1) begin : parts
      localparam BITS = p < PARTS - 1 ? 32 : WIDTH - 32 * p;
      reg [BITS-1:0] memory[0:(1<<ADDRESS_BITS)-1];
      reg [BITS-1:0] a_read, b_read;
      assign a_q[32*p+:BITS] = a_read;
      assign b_q[32*p+:BITS] = b_read;

      always @(posedge clk)
        if (enable) begin
          if (busy ? a_we : store && part == p) memory[at] <= busy ? a_d[32*p+:BITS] : data[BITS-1:0];
          a_read <= memory[at];
        end

      always @(posedge clk)
        if (b_ce) begin
          if (B_WRITES != 0) if (b_we) memory[b_address] <= b_d[32*p+:BITS];
          b_read <= memory[b_address];
        end

`ifndef YOSYS  // Its models start as zeros anyway, and it unrolls a long loop slowly.
      integer k;
      initial for (k = 0; k < 1 << ADDRESS_BITS; k = k + 1) memory[k] = 0;
`endif
    end
  endgenerate
endmodule
