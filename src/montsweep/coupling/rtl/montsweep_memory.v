// Block RAM behind the core's two Wishbone buses. A write takes a cycle, and a cache line nine.
`timescale 1 ns / 1 ps
module montsweep_memory #(
    parameter WORD_BITS = 14
) (
    input wire clk,

    input  wire                 i_strobe,
    input  wire [WORD_BITS-1:0] i_word,
    input  wire                 i_bursts,  // The line's next word will be wanted too.
    output reg                  i_ack = 0,
    output reg  [         31:0] i_answer,

    input  wire                 d_strobe,
    input  wire [WORD_BITS-1:0] d_word,
    input  wire                 d_bursts,
    input  wire [          3:0] d_bytes,   // Those to write.
    input  wire [         31:0] d_data,
    output wire                 d_ack,
    output reg  [         31:0] d_answer
);
  (* no_rw_check *) reg [31:0] words[0:(1<<WORD_BITS)-1];
  reg has_read = 0;

  wire [WORD_BITS-1:0] i_at = {i_word[WORD_BITS-1:3], i_word[2:0] + {2'd0, i_ack}};
  wire [WORD_BITS-1:0] d_at = {d_word[WORD_BITS-1:3], d_word[2:0] + {2'd0, has_read}};
  assign d_ack = has_read || d_strobe && d_bytes != 0;

  integer k;
  always @(posedge clk) begin
    i_ack <= i_strobe && (!i_ack || i_bursts);
    has_read <= d_strobe && d_bytes == 0 && (!has_read || d_bursts);
    i_answer <= words[i_at];
    d_answer <= words[d_at];
    for (k = 0; k < 4; k = k + 1) if (d_strobe && d_bytes[k]) words[d_at][8*k+:8] <= d_data[8*k+:8];
  end
endmodule
