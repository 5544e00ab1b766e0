// A VexRiscv core, its memory, and a kernel that it reaches in the way that COUPLING says.
//
//   0x40000000  the memory, through the core's caches
//   0x80000000  the kernel, if it is on the bus
//   0xC0000000  what the program reports to the outside
`timescale 1 ns / 1 ps
module montsweep_system (
    input wire clk,
    input wire reset,
    input wire halt,  // Holds the core alone in reset, and gives its way to the memory to the loader.

    input  wire [31:0] loader_address,
    input  wire        loader_writes,
    input  wire [31:0] loader_data,
    output wire [31:0] loader_answer,

    output wire        reports,
    output wire        strays,   // Nothing is at `address`.
    output wire [31:0] address,
    output wire [31:0] data,
    output wire        moves,    // A word passes between the core and the idle kernel.
    output wire        busy
);
  localparam WORD_BITS = `MEMORY_WORD_BITS;

  wire i_strobe, i_ack, d_strobe, d_writes, memory_ack, kernel_ack;
  wire [29:0] i_word, d_word;
  wire [31:0] i_answer, answer;
  wire [3:0] d_bytes;
  wire [2:0] i_burst, d_burst;
  wire command, takes_command, responds;
  wire [9:0] function_id;
  wire [31:0] rs1, rs2;

  assign address = {d_word, 2'd0};
  wire at_memory = address >> WORD_BITS + 2 == 32'h40000000 >> WORD_BITS + 2;
  wire at_kernel = `COUPLING == "loose" && address[31:30] == 2;
  assign reports = d_strobe && address[31:30] == 3 && d_writes;
  assign strays  = d_strobe && !at_memory && !at_kernel && !reports;

  VexRiscv core (
      .clk(clk), .reset(halt), .externalResetVector(32'h40000000 + `STACK_BYTES),
      .timerInterrupt(1'b0), .softwareInterrupt(1'b0), .externalInterruptArray(32'd0),
      .iBusWishbone_STB(i_strobe), .iBusWishbone_ADR(i_word), .iBusWishbone_CTI(i_burst), .iBusWishbone_ACK(i_ack),
      .iBusWishbone_DAT_MISO(i_answer), .iBusWishbone_ERR(1'b0),
      .dBusWishbone_STB(d_strobe), .dBusWishbone_ADR(d_word), .dBusWishbone_CTI(d_burst), .dBusWishbone_WE(d_writes),
      .dBusWishbone_SEL(d_bytes), .dBusWishbone_DAT_MOSI(data), .dBusWishbone_ERR(1'b0),
      .dBusWishbone_ACK(memory_ack || kernel_ack || reports), .dBusWishbone_DAT_MISO(at_kernel ? answer : loader_answer),
      .CfuPlugin_bus_cmd_valid(command), .CfuPlugin_bus_cmd_ready(takes_command),
      .CfuPlugin_bus_cmd_payload_function_id(function_id),
      .CfuPlugin_bus_cmd_payload_inputs_0(rs1), .CfuPlugin_bus_cmd_payload_inputs_1(rs2),
      .CfuPlugin_bus_rsp_valid(responds), .CfuPlugin_bus_rsp_payload_outputs_0(`COUPLING == "tight" ? answer : 32'd0)
  );

  montsweep_memory #(.WORD_BITS(WORD_BITS)) memory (
      .clk(clk),
      .i_strobe(i_strobe && !halt), .i_word(i_word[WORD_BITS-1:0]), .i_bursts(i_burst == 2), .i_ack(i_ack),
      .i_answer(i_answer),
      .d_strobe(halt ? loader_writes : d_strobe && at_memory), .d_bursts(d_burst == 2), .d_ack(memory_ack),
      .d_word(halt ? loader_address[2+:WORD_BITS] : d_word[WORD_BITS-1:0]),
      .d_bytes(halt ? 4'b1111 : d_writes ? d_bytes : 4'd0), .d_data(halt ? loader_data : data), .d_answer(loader_answer)
  );

  wire asks, writes, ready;
  wire [31:0] offset, given;
  reg answers = 0;
  always @(posedge clk) answers <= ready;
  assign moves = ready && !busy;

  generate
    if (`COUPLING == "loose") begin : loose
      // A Wishbone slave with no wait on a write, and one on a read.
      reg has_read = 0;
      always @(posedge clk) has_read <= ready && !writes;
      assign {asks, writes, offset, given} = {d_strobe && at_kernel && !has_read, d_writes, address, data};
      assign {kernel_ack, takes_command, responds} = {ready && writes || has_read, 2'd0};
    end else if (`COUPLING == "tight") begin : tight
      // The instructions of runtime/instructions.h. While the kernel runs, the next of them holds the core up.
      assign {asks, writes, offset, given} = {command && !busy, function_id[9], rs1 | {function_id[8:0], 2'd0}, rs2};
      assign {kernel_ack, takes_command, responds} = {1'b0, ready, answers};
    end else begin : none
      assign {kernel_ack, takes_command, responds, ready, busy, answer} = 0;
    end
    if (`COUPLING != "none") begin : with_kernel
      montsweep_accelerator accelerator (
          .clk(clk), .reset(reset), .asks(asks), .writes(writes), .offset(offset), .given(given),
          .ready(ready), .answer(answer), .busy(busy)
      );
    end
  endgenerate
endmodule
