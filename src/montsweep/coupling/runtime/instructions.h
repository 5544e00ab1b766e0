// The tight coupling: the driver's loads and stores as instructions of RISC-V's opcode custom-0.
//
// The top bit of funct7 makes one a store of rs2. Its other six and the three of funct3 are a word's number, which
// stands in for the offset in rs1 where that is a small constant.
#define MONTSWEEP_IS_NEAR(offset) (__builtin_constant_p(offset) && (offset) < 4 * 512)

MONTSWEEP_INLINE uint32_t montsweep_load(montsweep_device* device, uint32_t offset) {
  uint32_t value;
  if (MONTSWEEP_IS_NEAR(offset))
    __asm__ volatile(".insn r CUSTOM_0, %1, %2, %0, zero, zero" : "=r"(value) : "i"(offset / 4 % 8), "i"(offset / 32));
  else
    __asm__ volatile(".insn r CUSTOM_0, 0, 0, %0, %1, zero" : "=r"(value) : "r"(offset));
  return value;
}

MONTSWEEP_INLINE void montsweep_store(montsweep_device* device, uint32_t offset, uint32_t value) {
  if (MONTSWEEP_IS_NEAR(offset))
    __asm__ volatile(".insn r CUSTOM_0, %0, %1, zero, zero, %z2" ::"i"(offset / 4 % 8), "i"(64 + offset / 32),
                     "rJ"(value));
  else
    __asm__ volatile(".insn r CUSTOM_0, 0, 64, zero, %0, %z1" ::"r"(offset), "rJ"(value));
}
