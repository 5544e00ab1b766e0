// Stands between the processor and montsweep_bus, so that the processor can go on while the kernel runs.
//
// Transfers pass straight through until a write to register 6. From then on, each write waits here as an order, and
// orders are carried out in turn whenever the kernel is idle. An order that keeps all four bytes stands for a run of
// 1 + data[30:0] words: they are cleared if data[31] is set, and are otherwise fetched as answers. A read of register 7
// takes the next answer, and any other read gives the counts. A write to register 7 drops all that waits, and ends this.
`timescale 1 ns / 1 ps
module montsweep_queue #(
    parameter WORD_BITS = 10
) (
    input wire                 clk,
    input wire                 resetn,
    input wire                 busy,
    input wire [WORD_BITS-1:0] word,  // of the transfer that montsweep_bus is making

    input  wire [WORD_BITS+5:0] awaddr,
    input  wire                 awvalid,
    input  wire [         31:0] wdata,
    input  wire [          3:0] wstrb,
    input  wire                 wvalid,
    output wire                 write_ready,
    output wire                 bvalid,
    input  wire                 bready,
    input  wire [WORD_BITS+5:0] araddr,
    input  wire                 arvalid,
    output wire                 arready,
    output wire [         31:0] rdata,
    output wire                 rvalid,
    input  wire                 rready,

    output wire [WORD_BITS+5:0] bus_awaddr,
    output wire                 bus_awvalid,
    output wire [         31:0] bus_wdata,
    output wire [          3:0] bus_wstrb,
    output wire                 bus_wvalid,
    input  wire                 bus_write_ready,
    input  wire                 bus_bvalid,
    output wire                 bus_bready,
    output wire [WORD_BITS+5:0] bus_araddr,
    output wire                 bus_arvalid,
    input  wire                 bus_arready,
    input  wire [         31:0] bus_rdata,
    input  wire                 bus_rvalid,
    output wire                 bus_rready
);
  localparam [WORD_BITS-1:0] QUEUE_AT = 6, ANSWER_AT = 7;
  localparam [1:0] IDLE = 0, DECODE = 1, ACCEPT = 2, RESPOND = 3;

  reg on = 0;
  wire [9:0] orders, answers;

  // The processor's side.
  reg [1:0] state = IDLE;
  reg writing = 0, leaving = 0, issuing = 0, at_answer = 0;
  reg [3:0] given_keep = 0;
  reg [WORD_BITS-1:0] given_word = 0;
  reg [31:0] given_data = 0, reply = 0;
  wire [31:0] answer;
  wire take_write = awvalid && wvalid && !(arvalid && writing);
  wire responds = state == RESPOND && !(leaving && issuing);
  wire gives_answer = state == ACCEPT && !writing && at_answer && answers != 0;

  always @(posedge clk) begin
    case (state)
      IDLE:
      if (take_write || arvalid) begin
        writing <= take_write;
        given_keep <= awaddr[WORD_BITS+2+:4] | ~wstrb;
        given_word <= take_write ? awaddr[2+:WORD_BITS] : araddr[2+:WORD_BITS];
        given_data <= wdata;
        state <= DECODE;
      end
      DECODE: begin
        at_answer <= given_word == ANSWER_AT;
        state <= ACCEPT;
      end
      ACCEPT: begin
        reply   <= gives_answer ? answer : at_answer ? 32'd0 : {busy && answers == 0, 5'd0, answers, 6'd0, orders};
        leaving <= writing && at_answer;
        state   <= RESPOND;
      end
      default:
      if (responds && (writing ? bready : rready)) begin
        on <= !leaving;
        state <= IDLE;
      end
    endcase
    if (!on) begin
      {state, leaving, given_keep, given_word, given_data} <= 0;
      on <= bus_bvalid && bready && word == QUEUE_AT;
    end
    if (!resetn) on <= 0;
  end

  // The kernel's side. `busy` rises in the cycle after the response to a start, which is before the next order.
  wire [3:0] next_keep;
  wire [WORD_BITS-1:0] next_word;
  wire [31:0] next_data;
  reg [3:0] keep = 0;
  reg [WORD_BITS-1:0] at = 0, left = 0;
  reg [31:0] data = 0, fetched = 0;
  reg is_run = 0, fetching = 0, has_fetched = 0, goes_on = 0, has_room = 0;
  wire may_issue = on && !issuing && !busy && !leaving && has_room;
  wire takes_order = may_issue && !goes_on && orders != 0;

  always @(posedge clk) begin
    has_room <= answers < 508;
    has_fetched <= bus_rvalid;
    fetched <= on && bus_rvalid ? bus_rdata : 32'd0;
    if (may_issue) issuing <= goes_on || orders != 0;
    if (takes_order) begin
      {keep, at, data, left} <= {next_keep, next_word, next_data, next_data[WORD_BITS-1:0]};
      is_run <= &next_keep;
      fetching <= &next_keep && !next_data[31];
    end else if (issuing && (bus_bvalid || bus_rvalid)) begin
      {issuing, goes_on} <= {1'b0, is_run && left != 0};
      at <= at + 1'b1;
      left <= left - 1'b1;
    end
    if (!on) {issuing, goes_on} <= 0;
  end

  montsweep_fifo #(.WIDTH(WORD_BITS + 36)) order_fifo (
      .clk(clk), .on(on), .push(state == ACCEPT && writing && !at_answer), .in({given_keep, given_word, given_data}),
      .pop(takes_order), .out({next_keep, next_word, next_data}), .count(orders)
  );
  montsweep_fifo answer_fifo (
      .clk(clk), .on(on), .push(has_fetched), .in(fetched), .pop(gives_answer), .out(answer), .count(answers)
  );

  assign write_ready = on ? state == ACCEPT && writing : bus_write_ready;
  assign arready = on ? state == ACCEPT && !writing : bus_arready;
  assign bvalid = on ? responds && writing : bus_bvalid;
  assign rvalid = on ? responds && !writing : bus_rvalid;
  assign rdata = on ? reply : bus_rdata;

  assign bus_awaddr = on ? {is_run ? 4'd0 : keep, at, 2'd0} : awaddr;
  assign bus_araddr = on ? {4'd0, at, 2'd0} : araddr;
  assign bus_wdata = !on ? wdata : is_run ? 32'd0 : data;
  assign bus_wstrb = on ? 4'b1111 : wstrb;
  assign bus_awvalid = on ? issuing && !fetching : awvalid;
  assign bus_wvalid = on || wvalid;
  assign bus_arvalid = on ? issuing && fetching : arvalid;
  assign bus_bready = on || bready;
  assign bus_rready = on || rready;
endmodule
