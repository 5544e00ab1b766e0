// Passes each AXI4-Lite transfer to one of COUNT wrappers, by the address bits above a wrapper's range.
// It makes one transfer at a time, between registers. Where there is no wrapper, a read gives zero.
`timescale 1 ns / 1 ps
module montsweep_router #(
    parameter COUNT = 2,
    parameter RANGE_BITS = 16,
    parameter ADDRESS_BITS = 17
) (
    input  wire                    clk,
    input  wire                    resetn,
    input  wire [ADDRESS_BITS-1:0] awaddr,
    input  wire                    awvalid,
    input  wire [            31:0] wdata,
    input  wire [             3:0] wstrb,
    input  wire                    wvalid,
    output wire                    write_ready,
    output wire                    bvalid,
    input  wire                    bready,
    input  wire [ADDRESS_BITS-1:0] araddr,
    input  wire                    arvalid,
    output wire                    arready,
    output wire                    rvalid,
    input  wire                    rready,

    output reg  [ADDRESS_BITS-1:0] address,
    output reg  [            31:0] data,      // the word to write; at the end, the word read
    output reg  [             3:0] strobes,
    output reg  [       COUNT-1:0] writes = 0,
    output reg  [       COUNT-1:0] reads = 0,
    input  wire [       COUNT-1:0] accepts,
    input  wire [       COUNT-1:0] responds,
    input  wire [    32*COUNT-1:0] answers
);
  localparam [1:0] IDLE = 0, ACCEPT = 1, FORWARD = 2, RESPOND = 3;

  reg [1:0] state = IDLE;
  reg writing = 0;
  wire [ADDRESS_BITS-RANGE_BITS-1:0] index = address[ADDRESS_BITS-1:RANGE_BITS];
  wire [COUNT-1:0] chosen = {{(COUNT - 1) {1'b0}}, 1'b1} << index;
  wire take_write = awvalid && wvalid && !(arvalid && writing);

  assign write_ready = state == ACCEPT && writing;
  assign arready = state == ACCEPT && !writing;
  assign bvalid = state == RESPOND && writing;
  assign rvalid = state == RESPOND && !writing;

  always @(posedge clk) begin
    case (state)
      IDLE:
      if (take_write || arvalid) begin
        writing <= take_write;
        {address, data, strobes} <= take_write ? {awaddr, wdata, wstrb} : {araddr, 36'd0};
        state <= ACCEPT;
      end
      ACCEPT: begin
        if (writing) writes <= chosen;
        else reads <= chosen;
        state <= chosen != 0 ? FORWARD : RESPOND;
      end
      FORWARD: begin
        if (accepts != 0) {writes, reads} <= 0;
        if (responds != 0) {data, state} <= {answers[32*index+:32], RESPOND};
      end
      default: if (writing ? bready : rready) state <= IDLE;
    endcase
    if (!resetn) {state, writes, reads} <= 0;
  end
endmodule
